/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The commonest frame at XDP, which is worth a path on which nearly every branch falls through. */
#pragma once

#include "addresses/policy.h"

/* IPv4 other than ICMP, straight after Ethernet, and all in one buffer. */
static __always_inline bool is_plain_ipv4(const frame_t *ctx)
{
	const struct ethhdr *ethernet = frame_start(ctx);
	const struct iphdr *ip = (const struct iphdr *)(ethernet + 1);

	return likely(!settings.raw_ip) && likely((const void *)(ip + 1) <= frame_first_end(ctx)) &&
	       likely(ethernet->h_proto == bpf_htons(ETH_P_IP)) &&
	       likely(ip->protocol != IPPROTO_ICMP) &&
	       likely(sizeof(*ethernet) + bpf_ntohs(ip->tot_len) <= frame_first_length(ctx));
}

static __always_inline struct peer plain_peer(const frame_t *ctx)
{
	const struct iphdr *ip = frame_start(ctx) + sizeof(struct ethhdr);

	return (struct peer){ .high = (__u64)bpf_ntohl(ip->saddr) << 32,
			      .bytes = frame_first_length(ctx),
			      .ip_offset = sizeof(struct ethhdr) };
}

static __always_inline bool is_main_list_host(const struct peer *peer)
{
	return likely(settings.main_tag) && likely(!live()->busy) &&
	       likely(find_peer_host(false, peer->high, 0) == settings.main_tag);
}
