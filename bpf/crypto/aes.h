/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * AES-128 encryption and GCM's multiplication. The kernel's crypto functions cannot take a new key
 * for each packet. Table lookups leak timing, which is harmless here: Initial keys are public.
 */
#pragma once

#include "portable.h"

#define AES_ROUNDS 10
#define AES_BLOCK_BYTES 16

union aes_block {
	__u8 bytes[AES_BLOCK_BYTES];
	__u32 words[4];
	__u64 halves[2];
};

struct aes {
	union aes_block round_keys[AES_ROUNDS + 1];
	union aes_block in;
	union aes_block out;
};

/*
 * An S-box value's column after mixing, twice over, so that a load at an offset gives a rotation.
 */
#define TWICE(s) ((((s) << 1) ^ ((s) >> 7) * 0x1b) & 0xff)
#define COLUMN(s) \
	((TWICE(s) | (s) << 8 | (s) << 16 | (__u64)(TWICE(s) ^ (s)) << 24) * 0x100000001ULL)
#define ROW(a, b, c, d, e, f, g, h) \
	COLUMN(a), COLUMN(b), COLUMN(c), COLUMN(d), COLUMN(e), COLUMN(f), COLUMN(g), COLUMN(h)

static const __u64 aes_columns[256] SEC(".rodata") = {
	ROW(0x63, 0x7c, 0x77, 0x7b, 0xf2, 0x6b, 0x6f, 0xc5),
	ROW(0x30, 0x01, 0x67, 0x2b, 0xfe, 0xd7, 0xab, 0x76),
	ROW(0xca, 0x82, 0xc9, 0x7d, 0xfa, 0x59, 0x47, 0xf0),
	ROW(0xad, 0xd4, 0xa2, 0xaf, 0x9c, 0xa4, 0x72, 0xc0),
	ROW(0xb7, 0xfd, 0x93, 0x26, 0x36, 0x3f, 0xf7, 0xcc),
	ROW(0x34, 0xa5, 0xe5, 0xf1, 0x71, 0xd8, 0x31, 0x15),
	ROW(0x04, 0xc7, 0x23, 0xc3, 0x18, 0x96, 0x05, 0x9a),
	ROW(0x07, 0x12, 0x80, 0xe2, 0xeb, 0x27, 0xb2, 0x75),
	ROW(0x09, 0x83, 0x2c, 0x1a, 0x1b, 0x6e, 0x5a, 0xa0),
	ROW(0x52, 0x3b, 0xd6, 0xb3, 0x29, 0xe3, 0x2f, 0x84),
	ROW(0x53, 0xd1, 0x00, 0xed, 0x20, 0xfc, 0xb1, 0x5b),
	ROW(0x6a, 0xcb, 0xbe, 0x39, 0x4a, 0x4c, 0x58, 0xcf),
	ROW(0xd0, 0xef, 0xaa, 0xfb, 0x43, 0x4d, 0x33, 0x85),
	ROW(0x45, 0xf9, 0x02, 0x7f, 0x50, 0x3c, 0x9f, 0xa8),
	ROW(0x51, 0xa3, 0x40, 0x8f, 0x92, 0x9d, 0x38, 0xf5),
	ROW(0xbc, 0xb6, 0xda, 0x21, 0x10, 0xff, 0xf3, 0xd2),
	ROW(0xcd, 0x0c, 0x13, 0xec, 0x5f, 0x97, 0x44, 0x17),
	ROW(0xc4, 0xa7, 0x7e, 0x3d, 0x64, 0x5d, 0x19, 0x73),
	ROW(0x60, 0x81, 0x4f, 0xdc, 0x22, 0x2a, 0x90, 0x88),
	ROW(0x46, 0xee, 0xb8, 0x14, 0xde, 0x5e, 0x0b, 0xdb),
	ROW(0xe0, 0x32, 0x3a, 0x0a, 0x49, 0x06, 0x24, 0x5c),
	ROW(0xc2, 0xd3, 0xac, 0x62, 0x91, 0x95, 0xe4, 0x79),
	ROW(0xe7, 0xc8, 0x37, 0x6d, 0x8d, 0xd5, 0x4e, 0xa9),
	ROW(0x6c, 0x56, 0xf4, 0xea, 0x65, 0x7a, 0xae, 0x08),
	ROW(0xba, 0x78, 0x25, 0x2e, 0x1c, 0xa6, 0xb4, 0xc6),
	ROW(0xe8, 0xdd, 0x74, 0x1f, 0x4b, 0xbd, 0x8b, 0x8a),
	ROW(0x70, 0x3e, 0xb5, 0x66, 0x48, 0x03, 0xf6, 0x0e),
	ROW(0x61, 0x35, 0x57, 0xb9, 0x86, 0xc1, 0x1d, 0x9e),
	ROW(0xe1, 0xf8, 0x98, 0x11, 0x69, 0xd9, 0x8e, 0x94),
	ROW(0x9b, 0x1e, 0x87, 0xe9, 0xce, 0x55, 0x28, 0xdf),
	ROW(0x8c, 0xa1, 0x89, 0x0d, 0xbf, 0xe6, 0x42, 0x68),
	ROW(0x41, 0x99, 0x2d, 0x0f, 0xb0, 0x54, 0xbb, 0x16),
};

static __always_inline const __u8 *aes_entry(const void *table, __u32 word, int row)
{
	__u64 offset = (row ? word >> (8 * row - 3) : word << 3) & 0x7f8;

	opaque(offset);
	return table + offset;
}

static __always_inline __u32 aes_mixed(const void *table, __u32 word, int row)
{
	return *(const __u32 *)(aes_entry(table, word, row) + (4 - row) % 4);
}

static __always_inline __u32 aes_substituted(const void *table, __u32 word, int row)
{
	return (__u32)aes_entry(table, word, row)[1] << 8 * row;
}

/* The key is in the first round key. */
__noinline int aes_expand_key(struct aes *aes)
{
	__u32 constant = 1;

	for (int round = 1; aes && round <= AES_ROUNDS; round++, constant = TWICE(constant)) {
		const __u32 *before = aes->round_keys[round - 1].words;
		__u32 rotated = before[3] >> 8 | before[3] << 24, word = constant;

#pragma unroll
		for (int row = 0; row < 4; row++)
			word ^= aes_substituted(aes_columns, rotated, row);
#pragma unroll
		for (int column = 0; column < 4; column++)
			aes->round_keys[round].words[column] = word ^= before[column];
	}
	return 0;
}

static __always_inline void aes_round(const void *table, __u32 state[4], const union aes_block *key,
				      bool is_last)
{
	__u32 next[4];

#pragma unroll
	for (int column = 0; column < 4; column++) {
		next[column] = key->words[column];
#pragma unroll
		for (int row = 0; row < 4; row++) {
			__u32 word = state[(column + row) % 4];

			next[column] ^= is_last ? aes_substituted(table, word, row) :
						  aes_mixed(table, word, row);
			/* Left to reorder the lookups, clang runs out of registers. */
			opaque(next[column]);
		}
	}
	__builtin_memcpy(state, next, sizeof(next));
}

/* From `in` to `out`. */
__noinline int aes_encrypt(struct aes *aes)
{
	const void *table = aes_columns;
	__u32 state[4];

	if (!aes)
		return 0;
	opaque(table);
#pragma unroll
	for (int column = 0; column < 4; column++)
		state[column] = aes->in.words[column] ^ aes->round_keys[0].words[column];
#pragma unroll
	for (int round = 1; round <= AES_ROUNDS; round++)
		aes_round(table, state, &aes->round_keys[round], round == AES_ROUNDS);
	__builtin_memcpy(aes->out.words, state, sizeof(state));
	return 0;
}

/* Both numbers are two big-endian halves. */
struct ghash {
	__u64 key[2];
	__u64 sum[2];
};

/* Adds a block to the sum and multiplies it by the key, a bit at a time. Only refusals need it. */
__noinline int ghash_add(struct ghash *ghash, __u64 high, __u64 low)
{
	__u64 product[2] = {}, key[2];

	if (!ghash)
		return 0;
	high ^= ghash->sum[0];
	low ^= ghash->sum[1];
	__builtin_memcpy(key, ghash->key, sizeof(key));
	for (int bit = 0; bit < 128; bit++) {
		__u64 take = high >> 63, carry = key[1] & 1;

		opaque(take);
		opaque(carry);
		product[0] ^= key[0] * take;
		product[1] ^= key[1] * take;
		key[1] = key[1] >> 1 | key[0] << 63;
		key[0] = key[0] >> 1 ^ (carry * 0xe1) << 56;
		high = high << 1 | low >> 63;
		low <<= 1;
	}
	__builtin_memcpy(ghash->sum, product, sizeof(product));
	return 0;
}
