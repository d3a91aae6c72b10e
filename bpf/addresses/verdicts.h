/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Carrying out a verdict on an address: counting it, and telling the watchers. */
#pragma once

#include "addresses/flood.h"
#include "common/report.h"
#include "packet/packet.h"

/* The far end of a packet: its source, or its destination on the way out. */
struct peer {
	__u64 high; /* an IPv4 address is its top half */
	__u64 low;
	struct match match;
	__u64 bytes;
	__u32 ip_offset;
	bool ipv6;
	bool may_be_exempt;
};

/* Each packet is counted by one program: the one that enforces its source. */
static __always_inline bool is_counted(frame_t *ctx)
{
	return !frame_is_egress(ctx) && !frame_is_judged_already();
}

static __always_inline int pass_unjudged(frame_t *ctx, enum payload why)
{
	__u64 bytes = frame_full_length(ctx);
	struct counters *totals = only_value(&counters);

	if (!totals || !is_counted(ctx))
		return FRAME_PASS;
	if (why == PAYLOAD_UNREADABLE)
		totals->unreadable_packets++;
	else
		totals->exempt_packets++;
	count(&totals->passed_packets, bytes);
	return FRAME_PASS;
}

static __always_inline int pass_unlisted(frame_t *ctx, const struct peer *peer)
{
	struct counters *totals = only_value(&counters);

	if (likely(totals) && is_counted(ctx)) {
		totals->bloom_false_positives += peer->match.bloom_hit;
		flood_sample(count(&totals->passed_packets, peer->bytes), false);
	}
	return FRAME_PASS;
}

__noinline int report_address(frame_t *ctx, __u32 action, __u32 slot, __u32 weight)
{
	struct packet packet = { .key.egress = frame_is_egress(ctx) };
	struct event event;

	parse_packet(ctx, &packet);
	event = (struct event){
		packet.key, 0, weight, MATCH_ADDRESS, action, slot, packet.ipv6, 0
	};
	publish(&event, sizeof(event));
	return 0;
}

/* Apart from the matches' samplers, so that clean traffic does not crowd those out. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct sampler));
} unlisted_sampler SEC(".maps");

static __always_inline int watch_and_pass_unlisted(frame_t *ctx, const struct peer *peer)
{
	if (unlikely(live()->unlisted_watchers) && is_counted(ctx)) {
		__u32 weight = sample_by(only_value(&unlisted_sampler));

		if (weight)
			report_address(ctx, ACTION_PASS, 0, weight);
	}
	return pass_unlisted(ctx, peer);
}

static __always_inline int enforce(frame_t *ctx, const struct peer *peer, enum action action,
				   __u32 tag)
{
	__u32 slot = settings.list_slots[tag % TAG_COUNT],
	      weight = live()->watchers ? sample(false) : 0;

	if (unlikely(weight))
		report_address(ctx, action, slot, weight);
	flood_sample(count_match(action, slot, peer->bytes), peer->match.bloom_hit);
	return action == ACTION_DROP ? FRAME_DROP : FRAME_PASS;
}
