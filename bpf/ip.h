/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From an IP header to the transport header. */
#pragma once

#include "frame.h"

#define IPV6_MAX_EXTENSIONS 8
#define IPV4_FRAGMENT_OFFSET 0x1fff
#define IPV6_FRAGMENT_OFFSET 0xfff8

/* Not a protocol number: a later fragment, or headers that are cut off or too many. */
#define TRANSPORT_HIDDEN 256

struct ipv6_extension {
	__u8 next;
	__u8 length;
	__be16 fragment_offset;
};

/* These two take `*offset` from the IP header to the transport header, and give its protocol. */
static __always_inline __u32 ipv4_transport(const struct iphdr *ip, __u32 *offset)
{
	*offset += (ip->version_ihl & 15) * 4;
	return ip->frag_off & bpf_htons(IPV4_FRAGMENT_OFFSET) ? TRANSPORT_HIDDEN : ip->protocol;
}

static __always_inline __u32 ipv6_transport(void *ctx, const struct ipv6hdr *ip, __u32 *offset)
{
	__u32 next = ip->nexthdr;

	*offset += sizeof(*ip);
	for (int depth = 0; depth <= IPV6_MAX_EXTENSIONS; depth++) {
		struct ipv6_extension extension;

		if (next != IPPROTO_HOPOPTS && next != IPPROTO_ROUTING && next != IPPROTO_DSTOPTS &&
		    next != IPPROTO_FRAGMENT && next != IPPROTO_AH)
			return next;
		if (!frame_copy(ctx, *offset, &extension, sizeof(extension)))
			break;
		if (next == IPPROTO_FRAGMENT) {
			if (extension.fragment_offset & bpf_htons(IPV6_FRAGMENT_OFFSET))
				break;
			extension.length = 0;
		}
		*offset += 8 + extension.length * (next == IPPROTO_AH ? 4 : 8);
		next = extension.next;
	}
	return TRANSPORT_HIDDEN;
}
