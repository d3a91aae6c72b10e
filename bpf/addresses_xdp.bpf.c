// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Judges each incoming packet by its source address. */
#include "frame_xdp.h"

#include "addresses.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

/* The commonest frame: IPv4 other than ICMP, straight after Ethernet, and all in one buffer. */
static __always_inline bool is_plain_ipv4(const frame_t *ctx)
{
	const struct ethhdr *ethernet = frame_start(ctx);
	const struct iphdr *ip = (const struct iphdr *)(ethernet + 1);

	return likely(!settings.raw_ip) && likely((const void *)(ip + 1) <= frame_first_end(ctx)) &&
	       likely(ethernet->h_proto == bpf_htons(ETH_P_IP)) &&
	       likely(ip->protocol != IPPROTO_ICMP) &&
	       likely(sizeof(*ethernet) + bpf_ntohs(ip->tot_len) <= frame_first_length(ctx));
}

/* It is worth a path of its own, on which nearly every branch falls through. */
static __always_inline int judge_plain_ipv4(frame_t *ctx)
{
	const struct iphdr *ip = frame_start(ctx) + sizeof(struct ethhdr);
	__u32 source = bpf_ntohl(ip->saddr);
	struct peer peer = { .high = (__u64)source << 32,
			     .bytes = frame_first_length(ctx),
			     .ip_offset = sizeof(struct ethhdr) };

	peer.match = lookup_address4(live_image(), source);
	return judge_peer(ctx, &peer);
}

SEC("xdp.frags")
int bloomxdp_source(frame_t *ctx)
{
	if (likely(!is_large_image()) && is_plain_ipv4(ctx))
		return judge_plain_ipv4(ctx);
	return judge_frame(ctx);
}
