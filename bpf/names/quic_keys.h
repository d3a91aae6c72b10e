/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The keys of QUIC's Initial packets, which follow from a connection ID (RFC 9001 and RFC 9369). */
#pragma once

#include "crypto/aes.h"
#include "crypto/hmac.h"

#define QUIC_VERSIONS 2
#define QUIC_MAX_ID_BYTES 20
#define QUIC_TAG_BYTES 16
#define QUIC_FIRST_COUNTER 2 /* GCM keeps the first for the tag */

/* Zeros follow the text, so that whole words can be copied and compared. */
struct short_bytes {
	union {
		__u8 text[24];
		__u64 words[3];
	};
	__u32 length;
	__u32 version; /* of a connection ID: an index into quic_versions */
};

/* HKDF-Expand-Label's whole input: the result's length, the label, no context, and block 1. */
#define LABEL(result_bytes, label_bytes, label)                                                   \
	{                                                                                         \
		{ result_bytes label_bytes "tls13 " label "\0\1" }, sizeof("tls13 " label) + 4, 0 \
	}

enum quic_side {
	QUIC_CLIENT,
	QUIC_SERVER,
};

static const struct short_bytes quic_sides[] SEC(".rodata") = {
	[QUIC_CLIENT] = LABEL("\0\40", "\17", "client in"),
	[QUIC_SERVER] = LABEL("\0\40", "\17", "server in"),
};

static const struct quic_version {
	__u32 number;
	__u8 initial_type;
	__u8 retry_type;
	struct short_bytes salt, key, iv, header_key;
} quic_versions[QUIC_VERSIONS] SEC(".rodata") = {
	{
		.number = 1,
		.initial_type = 0,
		.retry_type = 3,
		.salt.text =
			"\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a",
		.key = LABEL("\0\20", "\16", "quic key"),
		.iv = LABEL("\0\14", "\15", "quic iv"),
		.header_key = LABEL("\0\20", "\15", "quic hp"),
	},
	{
		.number = 0x6b3343cf,
		.initial_type = 1,
		.retry_type = 0,
		.salt.text =
			"\x0d\xed\xe3\xde\xf7\x00\xa6\xdb\x81\x93\x81\xbe\x6e\x26\x9d\xcb\xf9\xbd\x2e\xd9",
		.key = LABEL("\0\20", "\20", "quicv2 key"),
		.iv = LABEL("\0\14", "\17", "quicv2 iv"),
		.header_key = LABEL("\0\20", "\17", "quicv2 hp"),
	},
};

struct quic_keys {
	struct hmac hmac;
	struct aes payload; /* `in` holds the nonce */
	struct aes header;
	struct hmac_key salted[QUIC_VERSIONS]; /* worked out on first use */
};

static __always_inline void hmac_set_block(struct hmac *hmac, const struct short_bytes *bytes)
{
#pragma unroll
	for (int at = 0; at < 8; at++)
		hmac->block.eights[at] = at < 3 ? bytes->words[at] : 0;
}

static __always_inline void hmac_of(struct hmac *hmac, const struct short_bytes *bytes,
				    union aes_block *result)
{
	hmac_set_block(hmac, bytes);
	hmac_sign(hmac, bytes->length);
	if (result)
		*result = (union aes_block){ .halves = { hmac->block.eights[0],
							 hmac->block.eights[1] } };
}

__noinline int quic_derive_keys(struct quic_keys *keys, const struct short_bytes *id, __u32 side)
{
	const struct quic_version *version;
	struct hmac_key *salted;

	if (!keys || !id)
		return 0;
	version = &quic_versions[id->version % QUIC_VERSIONS];
	salted = &keys->salted[id->version % QUIC_VERSIONS];
	if (!salted->inner.words[0]) {
		hmac_set_block(&keys->hmac, &version->salt);
		hmac_set_key(&keys->hmac);
		*salted = keys->hmac.key;
	}
	keys->hmac.key = *salted;
	hmac_of(&keys->hmac, id, NULL);
	hmac_set_key(&keys->hmac);
	hmac_of(&keys->hmac, &quic_sides[side % 2], NULL);
	hmac_set_key(&keys->hmac);
	hmac_of(&keys->hmac, &version->key, keys->payload.round_keys);
	hmac_of(&keys->hmac, &version->iv, &keys->payload.in);
	hmac_of(&keys->hmac, &version->header_key, keys->header.round_keys);
	aes_expand_key(&keys->payload);
	aes_expand_key(&keys->header);
	return 0;
}

/* The mask for a header's first byte and packet number, from 16 bytes of the payload. */
static __always_inline __u64 quic_header_mask(struct quic_keys *keys, const __u8 *sample)
{
	keys->header.in = (union aes_block){ .halves = { load_u64(sample), load_u64(sample + 8) } };
	aes_encrypt(&keys->header);
	return keys->header.out.halves[0];
}

static __always_inline const union aes_block *quic_key_stream(struct quic_keys *keys, __u32 counter)
{
	keys->payload.in.words[3] = bpf_htonl(counter);
	aes_encrypt(&keys->payload);
	return &keys->payload.out;
}
