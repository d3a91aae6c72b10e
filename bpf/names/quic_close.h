/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The server's Initial that refuses a connection, so that its client gives up at once. */
#pragma once

#include "names/quic_frames.h"

#define QUIC_FIXED_BIT 0x40
#define QUIC_MAX_CLOSE_BYTES 88
#define QUIC_CONNECTION_REFUSED 0x02
/* Past any number that the real server has used, which the client would take for a duplicate. */
#define CLOSE_PACKET_NUMBER 100

static __always_inline void put_byte(struct quic *quic, __u8 byte)
{
	*quic_here(quic) = byte;
	quic->at++;
}

static __always_inline void put_block(struct quic *quic, __u64 first, __u64 second)
{
	*(__u64 *)quic_here(quic) = first;
	*(__u64 *)(quic_here(quic) + 8) = second;
}

static __always_inline void put_id(struct quic *quic, const struct short_bytes *id)
{
	put_byte(quic, id->length);
	put_block(quic, id->words[0], id->words[1]);
	*(__u64 *)(quic_here(quic) + 16) = id->words[2];
	quic->at += id->length;
}

static __always_inline void put_header(struct quic *quic)
{
	const struct quic_version *version =
		&quic_versions[quic->flow.connection.id.version % QUIC_VERSIONS];

	quic->at = 0;
	put_byte(quic, QUIC_LONG_HEADER | QUIC_FIXED_BIT | version->initial_type << 4);
	put_block(quic, bpf_htonl(version->number), 0);
	quic->at += sizeof(version->number);
	put_id(quic, &quic->source_id);
	put_id(quic, &quic->destination_id);
	put_byte(quic, 0); /* no token */
	put_byte(quic, 1 + AES_BLOCK_BYTES + QUIC_TAG_BYTES);
	put_byte(quic, CLOSE_PACKET_NUMBER);
	put_block(quic, 0, 0);
}

static __always_inline void ghash_bytes(struct ghash *ghash, const __u8 *block)
{
	ghash_add(ghash, bpf_be64_to_cpu(load_u64(block)), bpf_be64_to_cpu(load_u64(block + 8)));
}

/* AES-GCM over the header, which ends here, and one block: the frame, then padding. */
static __always_inline void seal(struct quic *quic)
{
	struct aes *aes = &quic->keys.payload;
	union aes_block nonce = aes->in;
	const union aes_block *key_stream;

	aes->in = (union aes_block){};
	aes_encrypt(aes);
	quic->ghash = (struct ghash){ .key = { bpf_be64_to_cpu(aes->out.halves[0]),
					       bpf_be64_to_cpu(aes->out.halves[1]) } };
	aes->in = nonce;
	aes->in.words[2] ^= bpf_htonl(CLOSE_PACKET_NUMBER);
	for (__u32 at = 0; at < QUIC_HEADER_LOAD_BYTES && at < quic->at; at += AES_BLOCK_BYTES)
		ghash_bytes(&quic->ghash, &quic->packet[at]);
	key_stream = quic_key_stream(&quic->keys, QUIC_FIRST_COUNTER);
	put_block(quic, key_stream->halves[0] ^ (FRAME_CLOSE | QUIC_CONNECTION_REFUSED << 8),
		  key_stream->halves[1]);
	ghash_bytes(&quic->ghash, quic_here(quic));
	ghash_add(&quic->ghash, quic->at * 8ULL, AES_BLOCK_BYTES * 8);
	key_stream = quic_key_stream(&quic->keys, 1);
	quic->at += AES_BLOCK_BYTES;
	put_block(quic, key_stream->halves[0] ^ bpf_cpu_to_be64(quic->ghash.sum[0]),
		  key_stream->halves[1] ^ bpf_cpu_to_be64(quic->ghash.sum[1]));
}

/* Leaves it at the start of `packet`, and its size in `refusal_bytes`. */
__noinline int quic_write_close(void)
{
	struct quic *quic = only_value(&quic_scratch);
	__u8 *number;
	__u64 mask;

	if (!quic)
		return 0;
	quic_derive_keys(&quic->keys, &quic->flow.connection.id, QUIC_SERVER);
	put_header(quic);
	number = &quic->packet[(quic->at - 1) & QUIC_PACKET_MASK];
	seal(quic);
	mask = quic_header_mask(&quic->keys, number + 4);
	quic->packet[0] ^= mask & 0x0f;
	*number ^= mask >> 8;
	quic->refusal_bytes = quic->at + QUIC_TAG_BYTES;
	return 0;
}
