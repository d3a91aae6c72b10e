// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Judges each incoming packet by its source address. */
#include "exempt.h"
#include "link.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

static __always_inline int pass_unreadable(struct xdp_md *ctx, struct counters *totals)
{
	totals->unreadable_packets++;
	count_passed(totals, frame_full_length(ctx));
	return XDP_PASS;
}

static __always_inline int pass_exempt(struct xdp_md *ctx, struct counters *totals)
{
	totals->exempt_packets++;
	count_passed(totals, frame_full_length(ctx));
	return XDP_PASS;
}

static __always_inline int enforce(const struct image *image, struct counters *totals,
				   struct match match, __u64 bytes)
{
	enum action action;

	if (likely(!match.tag)) {
		if (unlikely(match.bloom_hit))
			totals->bloom_false_positives++;
		count_passed(totals, bytes);
		return XDP_PASS;
	}
	action = image_action(image, match.tag);
	count_match(totals, action, match.tag, bytes);
	return action == ACTION_DROP ? XDP_DROP : XDP_PASS;
}

static __always_inline int judge_ipv4(struct cursor cur, const struct image *image,
				      struct counters *totals)
{
	__u32 start = cur.offset;
	struct iphdr spare;
	const struct iphdr *ip = cursor_take(&cur, &spare, sizeof(spare));
	struct match match;

	if (!ip)
		return pass_unreadable(cur.ctx, totals);
	match = lookup_address4(image, bpf_ntohl(ip->saddr));
	if (match.tag && unlikely(ip->protocol == IPPROTO_ICMP) &&
	    image_action(image, match.tag) != ACTION_ALLOW && is_exempt4(cur.ctx, start))
		return pass_exempt(cur.ctx, totals);
	return enforce(image, totals, match, frame_length(cur.ctx, start + bpf_ntohs(ip->tot_len)));
}

static __always_inline int judge_ipv6(struct cursor cur, const struct image *image,
				      struct counters *totals)
{
	__u32 start = cur.offset;
	struct ipv6hdr spare;
	const struct ipv6hdr *ip = cursor_take(&cur, &spare, sizeof(spare));
	struct match match;

	if (!ip)
		return pass_unreadable(cur.ctx, totals);
	match = lookup_address6(image, bpf_be64_to_cpu(ip->saddr[0]),
				bpf_be64_to_cpu(ip->saddr[1]));
	if (match.tag && unlikely(ip->nexthdr != IPPROTO_UDP && ip->nexthdr != IPPROTO_TCP) &&
	    image_action(image, match.tag) != ACTION_ALLOW && is_exempt6(cur.ctx, start))
		return pass_exempt(cur.ctx, totals);
	return enforce(image, totals, match,
		       frame_length(cur.ctx, cur.offset + bpf_ntohs(ip->payload_len)));
}

SEC("xdp.frags")
int bloomxdp_source(struct xdp_md *ctx)
{
	const struct image *image = only_value(&image_map);
	struct counters *totals = only_value(&counters);
	struct cursor cur = { .ctx = ctx };
	enum payload payload;

	if (!image || !totals)
		return XDP_PASS;
	payload = settings.raw_ip ? parse_raw_ip(cur) : parse_ethernet(&cur);
	if (likely(payload == PAYLOAD_IPV4))
		return judge_ipv4(cur, image, totals);
	if (payload == PAYLOAD_IPV6)
		return judge_ipv6(cur, image, totals);
	return payload == PAYLOAD_NOT_IP ? pass_exempt(ctx, totals) : pass_unreadable(ctx, totals);
}
