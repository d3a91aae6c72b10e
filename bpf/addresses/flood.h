/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * In a flood nearly every source is listed, so the Bloom filter clears none and only adds work, or
 * a cache miss if it is large. So now and then a packet records whether it was from a listed host,
 * and while the last such packet was, the exact table is asked first. Verdicts do not depend on it.
 */
#pragma once

#include "common/generation.h"
#include "lookup.h"

/* Rare enough that CPUs with mixed traffic do not fight over the cache line. */
#define FLOOD_SAMPLE_PERIOD 4096
#define LARGE_BLOOM_WORDS (1 << 17) /* 1 MiB, a usual L2 cache */

volatile __u32 in_flood SEC(".data.flood");

/* `packets` is this CPU's count of the verdict that the packet got. */
static __always_inline void flood_sample(__u64 packets, bool is_listed_host)
{
	if (unlikely(packets % FLOOD_SAMPLE_PERIOD == 0) && in_flood != is_listed_host)
		in_flood = is_listed_host;
}

static __always_inline bool bloom_is_a_burden(void)
{
	return unlikely(live_image()->bloom.count >= LARGE_BLOOM_WORDS) && in_flood;
}

static __always_inline __u32 find_peer_host(bool ipv6, __u64 high, __u64 low)
{
	const struct image *image = live_image();

	return ipv6 ? find_host6(image, hash_host6(image, high, low), high) :
		      find_host4(image, hash_host4(image, high >> 32));
}

static __always_inline struct match lookup_peer(bool ipv6, __u64 high, __u64 low)
{
	__u32 tag = bloom_is_a_burden() ? find_peer_host(ipv6, high, low) : TAG_NONE;

	if (unlikely(tag))
		return (struct match){ tag, .bloom_hit = true };
	return ipv6 ? lookup_address6(live_image(), high, low) :
		      lookup_address4(live_image(), high >> 32);
}
