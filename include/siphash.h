/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* SipHash-1-3 with a 128-bit result, whose second half is worked out only when it is needed. */
#pragma once

#include "portable.h"

struct siphash {
	__u64 v0, v1, v2, v3;
};

static __always_inline __u64 rotate_left(__u64 word, int bits)
{
	return word << bits | word >> (64 - bits);
}

static __always_inline void siphash_round(struct siphash *state)
{
	state->v0 += state->v1;
	state->v1 = rotate_left(state->v1, 13) ^ state->v0;
	state->v0 = rotate_left(state->v0, 32);
	state->v2 += state->v3;
	state->v3 = rotate_left(state->v3, 16) ^ state->v2;
	state->v0 += state->v3;
	state->v3 = rotate_left(state->v3, 21) ^ state->v0;
	state->v2 += state->v1;
	state->v1 = rotate_left(state->v1, 17) ^ state->v2;
	state->v2 = rotate_left(state->v2, 32);
}

static __always_inline void siphash_absorb(struct siphash *state, __u64 word)
{
	state->v3 ^= word;
	siphash_round(state);
	state->v0 ^= word;
}

static __always_inline struct siphash siphash_start(const __u64 key[2])
{
	return (struct siphash){ key[0] ^ 0x736f6d6570736575ULL, key[1] ^ 0x646f72616e646f83ULL,
				 key[0] ^ 0x6c7967656e657261ULL, key[1] ^ 0x7465646279746573ULL };
}

/* The last word of a text of `length` bytes, from the eight bytes that start at its last few. */
static __always_inline __u64 siphash_last_word(__u64 tail, __u64 length)
{
	return (tail & ((1ULL << (length % 8 * 8)) - 1)) | length << 56;
}

static __always_inline __u64 siphash_squeeze(struct siphash *state)
{
	siphash_round(state);
	siphash_round(state);
	siphash_round(state);
	return state->v0 ^ state->v1 ^ state->v2 ^ state->v3;
}

static __always_inline __u64 siphash_first_half(struct siphash *state)
{
	state->v2 ^= 0xee;
	return siphash_squeeze(state);
}

static __always_inline __u64 siphash_second_half(struct siphash *state)
{
	state->v1 ^= 0xdd;
	return siphash_squeeze(state);
}
