/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The policy for addresses, for XDP and TC alike. */
#pragma once

#include "bans.h"
#include "exempt.h"
#include "flood.h"
#include "replies.h"
#include "report.h"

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

static __always_inline int judge_match(frame_t *ctx, const struct peer *peer, __u32 tag)
{
	enum action action = image_action(live_image(), tag);
	bool egress = frame_is_egress(ctx),
	     tracked = settings.allow_replies && action == ACTION_DROP && tag != TAG_BANNED;

	if (unlikely(peer->may_be_exempt) && action != ACTION_ALLOW &&
	    (peer->ipv6 ? is_exempt6(ctx, peer->ip_offset) : is_exempt4(ctx, peer->ip_offset)))
		return pass_unjudged(ctx, PAYLOAD_NOT_IP);
	if (egress && !settings.outbound) {
		if (tracked) {
			note_contact(peer->high, peer->low);
			note_outgoing(ctx, peer->ip_offset, peer->ipv6);
		}
		return FRAME_PASS;
	}
	if (action == ACTION_FLAG)
		frame_set_mark(ctx, settings.mark);
	if (!egress && frame_is_judged_already())
		return FRAME_PASS;
	/* An ICMP error about one of our flows may come from any router. */
	if (!egress && tracked && (peer->may_be_exempt || may_be_contact(peer->high, peer->low)) &&
	    is_reply(ctx, peer->ip_offset, peer->ipv6))
		return pass_unjudged(ctx, PAYLOAD_NOT_IP);
	return enforce(ctx, peer, action, tag);
}

static __always_inline int judge_peer(frame_t *ctx, const struct peer *peer)
{
	__u32 tag = peer->match.tag;

	if (!tag) {
		if (likely(!live()->busy))
			return pass_unlisted(ctx, peer);
	} else if (likely(!live()->busy) && likely(tag == settings.main_tag) &&
		   likely(!peer->may_be_exempt) && is_counted(ctx)) {
		/*
		 * This branch is predicted, so the counting need not wait for the cache miss that
		 * gives the tag, and neither need the next packet.
		 */
		flood_sample(count_match(ACTION_DROP, settings.main_slot, peer->bytes),
			     peer->match.bloom_hit);
		return FRAME_DROP;
	}
	if (is_banned(peer->high, peer->low, peer->ipv6) &&
	    image_action(live_image(), tag) != ACTION_ALLOW)
		tag = TAG_BANNED;
	return tag ? judge_match(ctx, peer, tag) : pass_unlisted(ctx, peer);
}

static __always_inline int judge_ipv4(frame_t *ctx, const struct iphdr *ip, __u32 offset)
{
	__u32 address = bpf_ntohl(frame_is_egress(ctx) ? ip->daddr : ip->saddr);
	struct peer peer = { (__u64)address << 32, 0, .ip_offset = offset };

	peer.match = lookup_peer(false, peer.high, 0);
	peer.bytes = frame_length(ctx, offset + bpf_ntohs(ip->tot_len));
	peer.may_be_exempt = ip->protocol == IPPROTO_ICMP;
	return judge_peer(ctx, &peer);
}

static __always_inline int judge_ipv6(frame_t *ctx, const struct ipv6hdr *ip, __u32 offset)
{
	const __be64 *address = frame_is_egress(ctx) ? ip->daddr : ip->saddr;
	struct peer peer = { bpf_be64_to_cpu(address[0]), bpf_be64_to_cpu(address[1]),
			     .ip_offset = offset, .ipv6 = true };

	peer.match = lookup_peer(true, peer.high, peer.low);
	peer.bytes = frame_length(ctx, offset + sizeof(*ip) + bpf_ntohs(ip->payload_len));
	peer.may_be_exempt = ip->nexthdr != IPPROTO_UDP && ip->nexthdr != IPPROTO_TCP;
	return judge_peer(ctx, &peer);
}

static __always_inline int judge_frame(frame_t *ctx)
{
	struct cursor cur = { .ctx = ctx };
	enum payload payload = settings.raw_ip ? parse_raw_ip(cur) : parse_ethernet(&cur);
	__u32 offset = cur.offset;
	struct ipv6hdr spare;
	const void *ip;

	if (payload == PAYLOAD_IPV6) {
		ip = cursor_take(&cur, &spare, sizeof(struct ipv6hdr));
		return ip ? judge_ipv6(ctx, ip, offset) : pass_unjudged(ctx, PAYLOAD_UNREADABLE);
	}
	if (payload == PAYLOAD_IPV4) {
		ip = cursor_take(&cur, &spare, sizeof(struct iphdr));
		return ip ? judge_ipv4(ctx, ip, offset) : pass_unjudged(ctx, PAYLOAD_UNREADABLE);
	}
	return pass_unjudged(ctx, payload);
}
