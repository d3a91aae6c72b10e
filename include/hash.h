/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Keyed address hashes. Every step is invertible, so a hash identifies its address exactly and
 * the exact tables need to store only the bits that a bucket's position does not give.
 */
#pragma once

#include "image.h"

#define HASH_GOLDEN 0x9e3779b97f4a7c15ULL

struct hash {
	__u64 value;
	__u32 place; /* the top 32 bits of value's width: picks a Bloom word and a bucket */
};

static __always_inline struct hash hash_host4(const struct image *image, __u32 address)
{
	__u32 mixed = (address ^ (__u32)image->seeds[0]) * ((__u32)image->seeds[1]);

	mixed = (mixed ^ (mixed >> 16)) * 0x45d9f3b5U;
	return (struct hash){ .value = mixed, .place = mixed };
}

static __always_inline __u64 hash_mix(const struct image *image, __u64 word)
{
	word *= image->seeds[1];
	return (word ^ (word >> 32)) * HASH_GOLDEN;
}

/* Invertible in `low` for a given `high`, which the table stores whole. */
static __always_inline struct hash hash_host6(const struct image *image, __u64 high, __u64 low)
{
	__u64 mixed = hash_mix(image, high ^ image->seeds[0]);

	mixed = hash_mix(image, low ^ mixed ^ (mixed >> 29));
	return (struct hash){ .value = mixed, .place = mixed >> 32 };
}
