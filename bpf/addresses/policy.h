/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The policy for addresses, for XDP and TC alike. */
#pragma once

#include "addresses/bans.h"
#include "addresses/exempt.h"
#include "addresses/replies.h"
#include "addresses/verdicts.h"

static __always_inline bool is_exempt(frame_t *ctx, const struct peer *peer)
{
	return peer->ipv6 ? is_exempt6(ctx, peer->ip_offset) : is_exempt4(ctx, peer->ip_offset);
}

static __always_inline void track_outgoing(frame_t *ctx, const struct peer *peer)
{
	note_contact(peer->high, peer->low);
	note_outgoing(ctx, peer->ip_offset, peer->ipv6);
}

/* An ICMP error about one of our flows may come from any router. */
static __always_inline bool answers_our_flow(frame_t *ctx, const struct peer *peer)
{
	return (peer->may_be_exempt || may_be_contact(peer->high, peer->low)) &&
	       is_reply(ctx, peer->ip_offset, peer->ipv6);
}

/* The lists are ranked already: the tag is that of the strongest one, less what is spared. */
static __always_inline int apply_policy(frame_t *ctx, const struct peer *peer)
{
	bool egress = frame_is_egress(ctx), tracked;
	__u32 tag = peer->match.tag;
	enum action action;

	if (is_banned(peer->high, peer->low, peer->ipv6) &&
	    image_action(live_image(), tag) != ACTION_ALLOW)
		tag = TAG_BANNED;
	if (!tag)
		return watch_and_pass_unlisted(ctx, peer);
	action = image_action(live_image(), tag);
	tracked = settings.allow_replies && action == ACTION_DROP && tag != TAG_BANNED;
	if (unlikely(peer->may_be_exempt) && action != ACTION_ALLOW && is_exempt(ctx, peer))
		return pass_unjudged(ctx, PAYLOAD_NOT_IP);
	if (egress && !settings.outbound) {
		if (tracked)
			track_outgoing(ctx, peer);
		return FRAME_PASS;
	}
	if (action == ACTION_FLAG)
		frame_set_mark(ctx, settings.mark);
	if (!egress && frame_is_judged_already())
		return FRAME_PASS;
	if (!egress && tracked && answers_our_flow(ctx, peer))
		return pass_unjudged(ctx, PAYLOAD_NOT_IP);
	return enforce(ctx, peer, action, tag);
}

/* Takes the two commonest outcomes of apply_policy() first, when no ban or watcher needs it. */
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
	return apply_policy(ctx, peer);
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
