/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Control traffic that passes from a listed source, because unlisted hosts depend on it: neighbour
 * discovery, and a router's packet-too-big error about a destination that is not blocked.
 *
 * These are global functions, so the verifier checks each once and not for every link header.
 */
#pragma once

#include "common/generation.h"
#include "lookup.h"
#include "packet/ip.h"

#define ICMP_UNREACHABLE 3
#define ICMP_FRAGMENTATION_NEEDED 4
#define ICMPV6_PACKET_TOO_BIG 2
#define NDP_FIRST_TYPE 133
#define NDP_LAST_TYPE 137
#define NDP_HOP_LIMIT 255

__noinline int is_exempt4(frame_t *ctx, __u32 offset)
{
	const struct image *image = live_image();
	struct fragment fragment = {};
	struct icmphdr icmp;
	struct iphdr ip;

	if (!frame_copy(ctx, offset, &ip, sizeof(ip)) ||
	    ipv4_transport(&ip, &offset, &fragment) != IPPROTO_ICMP || fragment.offset ||
	    !frame_copy(ctx, offset, &icmp, sizeof(icmp)))
		return false;
	if (icmp.type != ICMP_UNREACHABLE || icmp.code != ICMP_FRAGMENTATION_NEEDED ||
	    !frame_copy(ctx, offset + sizeof(icmp), &ip, sizeof(ip)))
		return false;
	return image_action(image, lookup_address4(image, bpf_ntohl(ip.daddr)).tag) != ACTION_DROP;
}

__noinline int is_exempt6(frame_t *ctx, __u32 offset)
{
	const struct image *image = live_image();
	struct fragment fragment = {};
	struct icmphdr icmp;
	struct match quoted;
	struct ipv6hdr ip;

	if (!frame_copy(ctx, offset, &ip, sizeof(ip)) ||
	    ipv6_transport(ctx, &ip, &offset, &fragment) != IPPROTO_ICMPV6 || fragment.offset ||
	    !frame_copy(ctx, offset, &icmp, sizeof(icmp)))
		return false;
	if (icmp.type >= NDP_FIRST_TYPE && icmp.type <= NDP_LAST_TYPE)
		return ip.hop_limit == NDP_HOP_LIMIT;
	if (icmp.type != ICMPV6_PACKET_TOO_BIG ||
	    !frame_copy(ctx, offset + sizeof(icmp), &ip, sizeof(ip)))
		return false;
	quoted = lookup_address6(image, bpf_be64_to_cpu(ip.daddr[0]), bpf_be64_to_cpu(ip.daddr[1]));
	return image_action(image, quoted.tag) != ACTION_DROP;
}
