/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The Bloom formula, corrected for keeping each key's bits in one 64-bit word. */
#pragma once

#include "base/common.h"

/* Saved as it is. */
struct bloom_size {
	uint64_t keys;
	uint64_t words;
	uint64_t hashes;
};

double bloom_predicted_rate(const struct bloom_size *size);

/* For a filter whose hits an exact table confirms. */
struct bloom_size bloom_size_prefilter(uint64_t keys);

/* The smallest filter whose real false-positive rate stays at or under `rate`. */
struct bloom_size bloom_size_at_most(uint64_t keys, double rate);

/*
 * Whether a filled filter will err clearly more often than predicted. About one hash key in 3,000
 * crowds a dense run of IPv4 addresses into too few words.
 */
bool bloom_is_lumpy(const struct bloom_size *size, const uint64_t *words);
