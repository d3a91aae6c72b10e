/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From the start of a frame to its IP header. */
#pragma once

#include "packet/cursor.h"

#define VLAN_MAX_DEPTH 4
#define PPP_IP 0x0021
#define PPP_IPV6 0x0057

enum payload {
	PAYLOAD_IPV4,
	PAYLOAD_IPV6,
	PAYLOAD_NOT_IP,
	PAYLOAD_UNREADABLE,
};

struct pppoe_session {
	__u8 header[6];
	__be16 protocol;
};

static __always_inline bool is_vlan(__be16 type)
{
	return type == bpf_htons(ETH_P_8021Q) || type == bpf_htons(ETH_P_8021AD) ||
	       type == bpf_htons(ETH_P_QINQ1);
}

static __always_inline enum payload parse_pppoe(struct cursor *cur)
{
	struct pppoe_session spare;
	const struct pppoe_session *session = cursor_take(cur, &spare, sizeof(spare));

	if (!session)
		return PAYLOAD_UNREADABLE;
	cur->in_pppoe = true;
	if (session->protocol == bpf_htons(PPP_IP))
		return PAYLOAD_IPV4;
	return session->protocol == bpf_htons(PPP_IPV6) ? PAYLOAD_IPV6 : PAYLOAD_NOT_IP;
}

static __always_inline enum payload parse_ethernet(struct cursor *cur)
{
	struct ethhdr spare_ethernet;
	const struct ethhdr *ethernet = cursor_take(cur, &spare_ethernet, sizeof(*ethernet));
	__be16 type;

	if (!ethernet)
		return PAYLOAD_UNREADABLE;
	type = ethernet->h_proto;
	if (likely(type == bpf_htons(ETH_P_IPV6)))
		return PAYLOAD_IPV6;
#pragma unroll
	for (int depth = 0; depth < VLAN_MAX_DEPTH; depth++) {
		struct vlan_hdr spare_tag;
		const struct vlan_hdr *tag;

		if (!is_vlan(type))
			break;
		tag = cursor_take(cur, &spare_tag, sizeof(*tag));
		if (!tag)
			return PAYLOAD_UNREADABLE;
		type = tag->h_vlan_encapsulated_proto;
	}
	if (type == bpf_htons(ETH_P_IP))
		return PAYLOAD_IPV4;
	if (type == bpf_htons(ETH_P_IPV6))
		return PAYLOAD_IPV6;
	if (type == bpf_htons(ETH_P_PPP_SES))
		return parse_pppoe(cur);
	return is_vlan(type) || type == bpf_htons(ETH_P_MPLS_UC) ? PAYLOAD_UNREADABLE :
								   PAYLOAD_NOT_IP;
}

/* tun, WireGuard and PPP frames start at the IP header. */
static __always_inline enum payload parse_raw_ip(struct cursor cur)
{
	__u8 spare;
	const __u8 *first = cursor_take(&cur, &spare, sizeof(spare));

	if (first && *first >> 4 == 4)
		return PAYLOAD_IPV4;
	return first && *first >> 4 == 6 ? PAYLOAD_IPV6 : PAYLOAD_UNREADABLE;
}
