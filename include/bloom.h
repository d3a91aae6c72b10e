/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A blocked Bloom filter: all of a key's bits lie in one 64-bit word, so a probe is one load. */
#pragma once

#include "hash.h"

/* Four is within a tenth of the best rate at the prefilter's size, and each one costs time. */
#define BLOOM_HASHES 4

static __always_inline __u64 bloom_mask(struct hash hash, __u32 hashes)
{
	__u64 bits = hash.value * HASH_GOLDEN, mask = 0;

#pragma GCC unroll 10
	for (__u32 nth = 0; nth < hashes; nth++)
		mask |= 1ULL << ((bits >> (58 - 6 * nth)) & 63);
	return mask;
}

static __always_inline bool bloom_test(const struct image *image, const struct table *bloom,
				       struct hash hash, __u32 hashes)
{
	const __u64 *words = table_data(image, bloom);
	__u64 mask = bloom_mask(hash, hashes);

	return bloom->count && (words[table_index(bloom, hash.place)] & mask) == mask;
}
