/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* HMAC-SHA-256, for keys and messages that fit one block. */
#pragma once

#include "portable.h"

#define SHA_BLOCK_BYTES 64
#define SHA_DIGEST_BYTES 32

struct sha_state {
	__u32 words[8];
};

struct hmac_key {
	struct sha_state inner;
	struct sha_state outer;
};

union sha_block {
	__u8 bytes[SHA_BLOCK_BYTES];
	__be32 words[16];
	__u64 eights[8];
};

struct hmac {
	union sha_block block; /* the key or message goes here, and the result comes here */
	struct sha_state state;
	struct hmac_key key;
	__u32 schedule[64];
};

static const struct sha_state sha_start SEC(".rodata") = { { 0x6a09e667, 0xbb67ae85, 0x3c6ef372,
							     0xa54ff53a, 0x510e527f, 0x9b05688c,
							     0x1f83d9ab, 0x5be0cd19 } };

static const __u32 sha_constants[64] SEC(".rodata") = {
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
	0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
	0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
	0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
	0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
	0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
	0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
	0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
	0xc67178f2,
};

/* BPF cannot rotate, but a word written twice over rotates when it shifts. */
static __always_inline __u64 twice_over(__u32 word)
{
	__u64 twice = (__u64)word << 32 | word;

	opaque(twice);
	return twice;
}

/* The word rotated by `one` and by `two`, and rotated or only shifted by `three`. */
static __always_inline __u32 sha_sigma(__u32 word, int one, int two, int three, bool rotates)
{
	__u64 twice = twice_over(word), sum = twice >> (two - one) ^ twice;

	if (rotates)
		return (sum ^ twice >> (three - one)) >> one;
	return (__u32)(sum >> one) ^ word >> three;
}

/* `v` is a to h, starting at `first`. */
static __always_inline void sha_round(__u32 v[8], int first, __u32 input)
{
	__u32 a = v[first % 8], b = v[(first + 1) % 8], c = v[(first + 2) % 8];
	__u32 e = v[(first + 4) % 8], f = v[(first + 5) % 8], g = v[(first + 6) % 8];
	__u32 sum = v[(first + 7) % 8] + input + (g ^ (e & (f ^ g)));

	opaque(sum);
	sum += sha_sigma(e, 6, 11, 25, true);
	opaque(sum);
	v[(first + 3) % 8] += sum;
	sum += b ^ ((a ^ b) & (b ^ c));
	opaque(sum);
	v[(first + 7) % 8] = sum + sha_sigma(a, 2, 13, 22, true);
}

/* Takes the block into the state. */
__noinline int sha_compress(struct hmac *hmac)
{
	volatile __u32 *schedule;
	__u32 v[8];

	if (!hmac)
		return 0;
	schedule = hmac->schedule;
#pragma unroll
	for (int at = 0; at < 16; at++)
		schedule[at] = bpf_ntohl(hmac->block.words[at]);
#pragma unroll
	for (int at = 16; at < 64; at++)
		schedule[at] = schedule[at - 16] + sha_sigma(schedule[at - 15], 7, 18, 3, false) +
			       schedule[at - 7] + sha_sigma(schedule[at - 2], 17, 19, 10, false);
	__builtin_memcpy(v, hmac->state.words, sizeof(v));
#pragma unroll
	for (int round = 0; round < 64; round++)
		sha_round(v, 64 - round, schedule[round] + sha_constants[round]);
#pragma unroll
	for (int at = 0; at < 8; at++)
		((volatile __u32 *)hmac->state.words)[at] += v[at];
	return 0;
}

static __always_inline void hmac_pad(struct hmac *hmac, __u8 pad, struct sha_state *result)
{
	const struct sha_state *start = &sha_start;

	/* When clang 14 folds a copy from a constant, it loses the stores before it. */
	opaque(start);
#pragma unroll
	for (int at = 0; at < 8; at++)
		hmac->block.eights[at] ^= EVERY_BYTE(pad);
	hmac->state = *start;
	sha_compress(hmac);
	*result = hmac->state;
}

/* The block holds the key, then zeros. */
__noinline int hmac_set_key(struct hmac *hmac)
{
	if (!hmac)
		return 0;
	hmac_pad(hmac, 0x36, &hmac->key.inner);
	hmac_pad(hmac, 0x36 ^ 0x5c, &hmac->key.outer);
	return 0;
}

static __always_inline void hmac_finish_pass(struct hmac *hmac, const struct sha_state *from,
					     __u32 length)
{
	hmac->block.bytes[length % SHA_BLOCK_BYTES] = 0x80;
	hmac->block.words[15] = bpf_htonl((SHA_BLOCK_BYTES + length) * 8);
	hmac->state = *from;
	sha_compress(hmac);
#pragma unroll
	for (int at = 0; at < 16; at++)
		hmac->block.words[at] = at < 8 ? bpf_htonl(hmac->state.words[at]) : 0;
}

/* The block holds a message of at most 55 bytes, then zeros; afterwards the digest, then zeros. */
__noinline int hmac_sign(struct hmac *hmac, __u32 length)
{
	if (!hmac)
		return 0;
	hmac_finish_pass(hmac, &hmac->key.inner, length);
	hmac_finish_pass(hmac, &hmac->key.outer, SHA_DIGEST_BYTES);
	return 0;
}
