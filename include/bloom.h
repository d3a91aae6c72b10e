/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A blocked Bloom filter: all of a key's bits lie in one 64-bit word, so a probe is one load. */
#pragma once

#include "hash.h"

/* Four is within a tenth of the best rate at the prefilter's size, and each one costs time. */
#define BLOOM_HASHES 4
#define BLOOM_MAX_HASHES 10

/* Six bits at a time, from the bottom, give the key's bit positions. */
static __always_inline __u64 bloom_positions(struct hash hash, __u32 hashes)
{
	return (hash.value * HASH_GOLDEN) >> (64 - 6 * hashes);
}

static __always_inline bool bloom_word_has(__u64 word, struct hash hash, __u32 hashes)
{
	__u64 positions = bloom_positions(hash, hashes), all = 1;

#pragma GCC unroll 10
	for (__u32 nth = 0; nth < BLOOM_MAX_HASHES && nth < hashes; nth++, positions >>= 6) {
		opaque(positions);
		all &= shift_right_mod64(word, positions);
	}
	return all;
}

static __always_inline const __u64 *bloom_word(const struct image *image, const struct table *bloom,
					       struct hash hash)
{
	const __u64 *words = table_data(image, bloom);

	return &words[table_index(bloom, hash.place)];
}

static __always_inline bool bloom_test(const struct image *image, const struct table *bloom,
				       struct hash hash, __u32 hashes)
{
	return bloom_word_has(*bloom_word(image, bloom, hash), hash, hashes);
}

static __always_inline __u64 bloom_mask(struct hash hash, __u32 hashes)
{
	__u64 positions = bloom_positions(hash, hashes), mask = 0;

#pragma GCC unroll 4
	for (__u32 nth = 0; nth < hashes; nth++, positions >>= 6)
		mask |= 1ULL << (positions % 64);
	return mask;
}

static __always_inline void bloom_add(struct image *image, const struct table *bloom,
				      struct hash hash, __u32 hashes)
{
	*(__u64 *)bloom_word(image, bloom, hash) |= bloom_mask(hash, hashes);
}
