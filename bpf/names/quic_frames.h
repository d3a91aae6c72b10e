/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Decrypting an Initial and putting its CRYPTO frames in their places in the hello.
 *
 * The tag is not checked, since anyone can make a valid one. What shows that the keys are right is
 * that the frames parse exactly to the packet's end.
 */
#pragma once

#include "names/quic_header.h"

#define QUIC_RESERVED_BITS 0x0c
#define QUIC_MAX_CRYPTO_OFFSET 0x20000
#define QUIC_MAX_ACK_RANGES 2048
#define QUIC_BLOCKS_A_TURN 6
#define QUIC_MAX_TURNS 8192

enum quic_frame {
	FRAME_PADDING = 0x00,
	FRAME_PING = 0x01,
	FRAME_ACK = 0x02,
	FRAME_ACK_ECN = 0x03,
	FRAME_CRYPTO = 0x06,
	FRAME_CLOSE = 0x1c,
};

/* Keeps COPY_BYTES ahead of the reader, so that wrong keys are found out after a few blocks. */
static __always_inline void decrypt_ahead(struct quic *quic)
{
	for (int blocks = 0; blocks < QUIC_BLOCKS_A_TURN; blocks++) {
		const union aes_block *key_stream;
		__u64 *block;

		if (quic->decrypted_end >= quic->at + COPY_BYTES ||
		    quic->decrypted_end >= quic->frames_end)
			return;
		key_stream = quic_key_stream(&quic->keys, quic->counter++);
		block = (__u64 *)&quic->packet[quic->decrypted_end & QUIC_PACKET_MASK];
		block[0] ^= key_stream->halves[0];
		block[1] ^= key_stream->halves[1];
		quic->decrypted_end += AES_BLOCK_BYTES;
	}
}

/* Copies the bytes that one word of the bitmap stands for. Its neighbours must stay as they are. */
static __always_inline void take_crypto_bytes(struct quic *quic, struct hello *hello)
{
	__u32 offset = quic->crypto_offset, bytes = min(quic->crypto_left, 64 - offset % 64);
	__u64 *to = (__u64 *)&hello->bytes[offset & WINDOW_MASK], mask;
	const __u8 *from = quic_here(quic);
	__u32 at = 0;

	quic->at += bytes;
	quic->crypto_left -= bytes;
	quic->crypto_offset += bytes;
	if (offset > WINDOW_MASK)
		return;
	hello->present[offset / 64 % ARRAY_SIZE(hello->present)] |=
		shift_right_mod64(~0ULL, 64 - bytes) << offset % 64;
	for (; at < COPY_BYTES - 8 && at + 8 < bytes; at += 8)
		*to++ = load_u64(from + at);
	mask = first_bytes_mask(bytes - at);
	*to = (*to & ~mask) | (load_u64(from + at) & mask);
}

static __always_inline void skip_padding(struct quic *quic)
{
	const __u8 *here = quic_here(quic);
	__u64 word = 0;
	__u32 at = 0;

	for (; at < COPY_BYTES && !(word = load_u64(here + at)); at += 8)
		;
	if (word)
		at += bytes_through_lowest_bit(word) - 1;
	quic->at = min(quic->at + at, quic->frames_end);
}

static __always_inline bool start_frame(struct quic *quic)
{
	__u64 type = *quic_here(quic), first, second;

	if (type == FRAME_PADDING) {
		skip_padding(quic);
		return true;
	}
	quic->at++;
	if (type == FRAME_PING)
		return true;
	first = quic_take_number(quic);
	second = quic_take_number(quic);
	if (type == FRAME_CRYPTO) {
		quic->crypto_offset = first;
		quic->crypto_left = second;
		return first < QUIC_MAX_CRYPTO_OFFSET && quic->at + second <= quic->frames_end;
	}
	second = quic_take_number(quic); /* an ACK's ranges, or the length of a reason to close */
	if (type == FRAME_CLOSE) {
		quic->crypto_offset = QUIC_MAX_CRYPTO_OFFSET;
		quic->crypto_left = second;
		return quic->at + second <= quic->frames_end;
	}
	quic->numbers_left = 1 + 2 * second + (type == FRAME_ACK_ECN ? 3 : 0);
	return (type == FRAME_ACK || type == FRAME_ACK_ECN) && second < QUIC_MAX_ACK_RANGES;
}

static long frames_turn(__u32 index __attribute__((unused)), void *unused __attribute__((unused)))
{
	struct quic *quic = only_value(&quic_scratch);
	struct scratch *work = only_value(&scratch);

	if (!quic || !work)
		return 1;
	if (quic->at >= quic->frames_end) {
		quic->is_valid = quic->at == quic->frames_end && !quic->numbers_left;
		return 1;
	}
	decrypt_ahead(quic);
	if (quic->crypto_left) {
		take_crypto_bytes(quic, &work->hello);
	} else if (quic->numbers_left) {
		quic->numbers_left--;
		quic_take_number(quic);
	} else if (!start_frame(quic)) {
		return 1;
	}
	return 0;
}

/* Only a packet number's low bytes are sent. It is the nearest to the next that has them. */
static __always_inline __u32 whole_number(__u32 low, __u32 bytes, __u32 next)
{
	__u32 spare_bits = (32 - 8 * bytes) % 32;
	__s64 nearest = (__s64)next + ((__s32)((low - next) << spare_bits) >> spare_bits);

	return nearest < 0 ? low : nearest;
}

/* Whether the packet is a client's, under the keys of the flow's connection ID. */
__noinline int quic_open(frame_t *skb)
{
	struct quic *quic = only_value(&quic_scratch);
	__u32 number;
	__u64 mask;

	if (!quic || !quic_load(skb, quic, quic->start, quic->end - quic->start))
		return false;
	quic_derive_keys(&quic->keys, &quic->flow.connection.id, QUIC_CLIENT);
	mask = quic_header_mask(&quic->keys, quic->packet + 4);
	if ((quic->first_byte ^ mask) & QUIC_RESERVED_BITS)
		return false;
	quic->at = quic->decrypted_end = ((quic->first_byte ^ mask) & 3) + 1;
	number = bpf_ntohl((__u32)(load_u64(quic->packet) ^ mask >> 8)) >> (32 - 8 * quic->at) % 32;
	number = whole_number(number, quic->at, quic->flow.connection.next_number);
	quic->keys.payload.in.words[2] ^= bpf_htonl(number);
	quic->frames_end = quic->end - quic->start - QUIC_TAG_BYTES;
	quic->counter = QUIC_FIRST_COUNTER;
	quic->numbers_left = quic->crypto_left = quic->is_valid = 0;
	if (quic->at < quic->frames_end)
		bpf_loop(QUIC_MAX_TURNS, frames_turn, NULL, 0);
	if (quic->is_valid && number >= quic->flow.connection.next_number)
		quic->flow.connection.next_number = number + 1;
	return quic->is_valid;
}

/* How many of the hello's first bytes are there, with no gap. */
static __always_inline __u32 hello_length(const struct hello *hello)
{
	__u64 word = 0, ones;
	__u32 length = 0;

	for (; length <= WINDOW_MASK && (word = ~hello->present[length / 64]) == 0; length += 64)
		;
	if (!word)
		return length;
	ones = ~word & (word - 1);
	ones -= (ones >> 1) & EVERY_BYTE(0x55);
	ones = (ones & EVERY_BYTE(0x33)) + ((ones >> 2) & EVERY_BYTE(0x33));
	return length + ((((ones + (ones >> 4)) & EVERY_BYTE(0x0f)) * EVERY_BYTE(1)) >> 56);
}
