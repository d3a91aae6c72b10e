/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From an IP header to the transport header. */
#pragma once

#include "packet/cursor.h"

#define IPV6_MAX_EXTENSIONS 8
#define IPV4_FRAGMENT_OFFSET 0x1fff
#define IPV6_FRAGMENT_OFFSET 0xfff8
#define IPV4_MORE_FRAGMENTS 0x2000

struct fragment {
	__u32 identifier;
	__u16 offset;  /* in bytes; if not 0, there is no transport header */
	__u16 is_part; /* of a packet that was cut into fragments */
};

struct ipv6_extension {
	__u8 next;
	__u8 length;
	__be16 fragment_offset;
	__u32 fragment_identifier;
};

/* These two take `*offset` from the IP header to the transport header, and give its protocol. */
static __always_inline __u32 ipv4_transport(const struct iphdr *ip, __u32 *offset,
					    struct fragment *fragment)
{
	*offset += (ip->version_ihl & 15) * 4;
	if (unlikely(ip->frag_off & bpf_htons(IPV4_MORE_FRAGMENTS | IPV4_FRAGMENT_OFFSET)))
		*fragment = (struct fragment){ ip->id,
					       (bpf_ntohs(ip->frag_off) & IPV4_FRAGMENT_OFFSET) * 8,
					       true };
	return ip->protocol;
}

static __always_inline bool is_extension(__u32 next)
{
	return next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_DSTOPTS ||
	       next == IPPROTO_FRAGMENT || next == IPPROTO_AH;
}

struct extension_walk {
	struct fragment fragment;
	__u32 offset;
	__u32 next;
};

/* Global, so that the verifier goes through this loop once and not for every link header. */
__noinline int skip_extensions(frame_t *ctx, struct extension_walk *walk)
{
	for (int depth = 0; walk && depth < IPV6_MAX_EXTENSIONS && is_extension(walk->next) &&
			    !walk->fragment.offset;
	     depth++) {
		struct ipv6_extension extension;

		if (!frame_copy(ctx, walk->offset, &extension, sizeof(extension)))
			break;
		if (walk->next == IPPROTO_FRAGMENT) {
			walk->fragment = (struct fragment){ extension.fragment_identifier,
							    bpf_ntohs(extension.fragment_offset) &
								    IPV6_FRAGMENT_OFFSET,
							    true };
			extension.length = 0;
		}
		walk->offset += 8 + extension.length * (walk->next == IPPROTO_AH ? 4 : 8);
		walk->next = extension.next;
	}
	return 0;
}

/* Headers that are cut off or too many give an extension's number. */
static __always_inline __u32 ipv6_transport(frame_t *ctx, const struct ipv6hdr *ip, __u32 *offset,
					    struct fragment *fragment)
{
	struct extension_walk walk;

	*offset += sizeof(*ip);
	if (likely(ip->nexthdr == IPPROTO_TCP || ip->nexthdr == IPPROTO_UDP))
		return ip->nexthdr;
	walk = (struct extension_walk){ .offset = *offset, .next = ip->nexthdr };
	skip_extensions(ctx, &walk);
	*offset = walk.offset;
	*fragment = walk.fragment;
	return walk.next;
}
