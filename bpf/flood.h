/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * In a flood nearly every source is listed, so the Bloom filter clears none. If it is also too
 * large for the cache, reading it only adds a miss. So each CPU counts the listed hosts that it
 * meets, and past a few it asks the exact table first. Each time that is in vain the count is
 * halved, which bounds the wasted reads and leaves clean packets nothing to write.
 */
#pragma once

#include "generation.h"
#include "lookup.h"

#define FLOOD_MIN_BLOOM_WORDS (1 << 18)
#define FLOOD_STREAK 8

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64));
} flood_streaks SEC(".maps");

static __always_inline bool is_large_image(void)
{
	return live_image()->bloom.count >= FLOOD_MIN_BLOOM_WORDS;
}

/* NULL for a small filter, and the verifier then deletes the rest. */
static __always_inline __u64 *flood_streak(void)
{
	return unlikely(is_large_image()) ? only_value(&flood_streaks) : NULL;
}

/* The tag of a listed host, in a flood. TAG_NONE leaves the address to the usual lookup. */
static __always_inline __u32 flood_shortcut(bool ipv6, __u64 high, __u64 low)
{
	__u64 *streak = flood_streak();
	__u32 tag;

	if (likely(!streak) || *streak < FLOOD_STREAK)
		return TAG_NONE;
	tag = ipv6 ? find_host6(live_image(), hash_host6(live_image(), high, low), high) :
		     find_host4(live_image(), hash_host4(live_image(), high >> 32));
	if (tag)
		++*streak;
	else
		*streak /= 2;
	return tag;
}

static __always_inline void flood_note(struct match match)
{
	__u64 *streak = match.tag && match.bloom_hit ? flood_streak() : NULL;

	if (unlikely(streak))
		++*streak;
}

static __always_inline struct match lookup_peer(bool ipv6, __u64 high, __u64 low)
{
	struct match match = { .tag = flood_shortcut(ipv6, high, low) };

	if (unlikely(match.tag))
		return match;
	match = ipv6 ? lookup_address6(live_image(), high, low) :
		       lookup_address4(live_image(), high >> 32);
	flood_note(match);
	return match;
}
