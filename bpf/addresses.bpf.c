// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Judges each incoming packet by its source address. */
#include "frame_xdp.h"

#include "exempt.h"
#include "link.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

static __always_inline int pass_unjudged(struct xdp_md *ctx, enum payload why)
{
	__u64 bytes = frame_full_length(ctx);
	struct counters *totals = only_value(&counters);

	if (!totals)
		return XDP_PASS;
	if (why == PAYLOAD_UNREADABLE)
		totals->unreadable_packets++;
	else
		totals->exempt_packets++;
	count(&totals->passed_packets, bytes);
	return XDP_PASS;
}

static __always_inline int pass_unlisted(bool bloom_hit, __u64 bytes)
{
	struct counters *totals = only_value(&counters);

	if (likely(totals)) {
		totals->bloom_false_positives += bloom_hit;
		count(&totals->passed_packets, bytes);
	}
	return XDP_PASS;
}

static __always_inline int enforce(const struct image *image, __u32 tag, __u64 bytes)
{
	enum action action;

	/*
	 * This branch is predicted, so the counting need not wait for the cache miss that gives the
	 * tag, and neither need the next packet.
	 */
	if (likely(tag == settings.main_tag)) {
		count_match(ACTION_DROP, settings.main_slot, bytes);
		return XDP_DROP;
	}
	action = image_action(image, tag);
	count_match(action, settings.list_slots[tag % TAG_COUNT], bytes);
	return action == ACTION_DROP ? XDP_DROP : XDP_PASS;
}

static __always_inline void report(__u32 tag, const void *source, __u32 length)
{
	struct address_event event = { { MATCH_ADDRESS, tag }, .length = length };

	__builtin_memcpy(event.source, source, length);
	bpf_ringbuf_output(&events, &event, sizeof(event), 0);
}

/* `start` is the header's offset in the frame. */
static __always_inline int judge_ipv4(struct xdp_md *ctx, const struct image *image,
				      const struct iphdr *ip, __u32 start)
{
	struct match match = lookup_address4(image, bpf_ntohl(ip->saddr));
	__u64 bytes = frame_length(ctx, start + bpf_ntohs(ip->tot_len));

	if (!match.tag)
		return pass_unlisted(match.bloom_hit, bytes);
	if (unlikely(ip->protocol == IPPROTO_ICMP) &&
	    image_action(image, match.tag) != ACTION_ALLOW && is_exempt4(ctx, start))
		return pass_unjudged(ctx, PAYLOAD_NOT_IP);
	if (unlikely(settings.reporting))
		report(match.tag, &ip->saddr, sizeof(ip->saddr));
	return enforce(image, match.tag, bytes);
}

static __always_inline int judge_ipv6(struct xdp_md *ctx, const struct image *image,
				      const struct ipv6hdr *ip, __u32 start)
{
	struct match match = lookup_address6(image, bpf_be64_to_cpu(ip->saddr[0]),
					     bpf_be64_to_cpu(ip->saddr[1]));
	__u64 bytes = frame_length(ctx, start + sizeof(*ip) + bpf_ntohs(ip->payload_len));

	if (!match.tag)
		return pass_unlisted(match.bloom_hit, bytes);
	if (unlikely(ip->nexthdr != IPPROTO_UDP && ip->nexthdr != IPPROTO_TCP) &&
	    image_action(image, match.tag) != ACTION_ALLOW && is_exempt6(ctx, start))
		return pass_unjudged(ctx, PAYLOAD_NOT_IP);
	if (unlikely(settings.reporting))
		report(match.tag, ip->saddr, sizeof(ip->saddr));
	return enforce(image, match.tag, bytes);
}

static __always_inline int judge_frame(struct xdp_md *ctx, const struct image *image)
{
	struct cursor cur = { .ctx = ctx };
	enum payload payload = settings.raw_ip ? parse_raw_ip(cur) : parse_ethernet(&cur);
	__u32 start = cur.offset;
	struct ipv6hdr spare;
	const void *ip;

	if (payload == PAYLOAD_IPV6) {
		ip = cursor_take(&cur, &spare, sizeof(struct ipv6hdr));
		return ip ? judge_ipv6(ctx, image, ip, start) :
			    pass_unjudged(ctx, PAYLOAD_UNREADABLE);
	}
	if (payload == PAYLOAD_IPV4) {
		ip = cursor_take(&cur, &spare, sizeof(struct iphdr));
		return ip ? judge_ipv4(ctx, image, ip, start) :
			    pass_unjudged(ctx, PAYLOAD_UNREADABLE);
	}
	return pass_unjudged(ctx, payload);
}

SEC("xdp.frags")
int bloomxdp_source(struct xdp_md *ctx)
{
	const struct image *image = live_image();

	if (likely(!settings.raw_ip) && likely(is_plain_ipv4(ctx)))
		return judge_ipv4(ctx, image, frame_start(ctx) + sizeof(struct ethhdr),
				  sizeof(struct ethhdr));
	return judge_frame(ctx, image);
}
