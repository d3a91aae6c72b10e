/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A QUIC long header, and the per-CPU state of reading the packet behind it. */
#pragma once

#include "names/flows.h"
#include "names/quic_keys.h"

#define QUIC_LONG_HEADER 0x80
#define QUIC_PACKET_MASK 4095
#define QUIC_HEADER_LOAD_BYTES 64
#define QUIC_MIN_PROTECTED_BYTES (4 + AES_BLOCK_BYTES) /* up to the end of the sample */

enum budget_class {
	BUDGET_INCOMING,
	BUDGET_FORWARDED,
	BUDGET_OWN,
	BUDGET_CLASSES,
};

struct quic {
	/* Comes first, so that benchmarks can clear it. See within_budget(). */
	__u64 paid_off_ns[BUDGET_CLASSES];
	struct short_bytes destination_id;
	struct short_bytes source_id;
	struct flow_key key; /* here, because the calls below nearly fill the stack */
	union flow flow;
	struct quic_keys keys;
	struct ghash ghash;
	/*
	 * Offsets in the frame: of the packet number, and of the ends of the packet and its
	 * datagram.
	 */
	__u32 start;
	__u32 end;
	__u32 datagram_end;
	__u32 first_byte;
	/* Offsets in `packet`. */
	__u32 at;
	__u32 frames_end;
	__u32 decrypted_end;
	__u32 counter;
	/* The frame being read. */
	__u32 numbers_left;
	__u32 crypto_left;
	__u32 crypto_offset;
	__u32 is_valid;
	__u32 refusal_bytes;
	__u32 padding;
	__u8 packet[QUIC_PACKET_MASK + 1 + 2 * COPY_BYTES];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct quic));
} quic_scratch SEC(".maps");

enum quic_packet {
	QUIC_INITIAL,
	QUIC_OTHER, /* another kind, which more packets may follow */
	QUIC_LAST,  /* the rest of the datagram is no Initial */
};

/* QUIC_VERSIONS if it is not one of ours. */
static __always_inline __u32 quic_version_index(__u32 number)
{
	return number == quic_versions[0].number ? 0 :
	       number == quic_versions[1].number ? 1 :
						   QUIC_VERSIONS;
}

static __always_inline __u8 *quic_here(struct quic *quic)
{
	return &quic->packet[quic->at & QUIC_PACKET_MASK];
}

/* A variable-length integer, whose top two bits give its size. */
static __always_inline __u64 quic_take_number(struct quic *quic)
{
	__u64 word = bpf_be64_to_cpu(load_u64(quic_here(quic))), bytes = 1 << (word >> 62);

	quic->at += bytes;
	return shift_right_mod64(word << 2 >> 2, 64 - 8 * bytes);
}

/* The first `bytes` bytes of a word, where that may be none or all of them. */
static __always_inline __u64 first_bytes_mask(__s64 bytes)
{
	return bytes >= 8 ? ~0ULL : bytes <= 0 ? 0 : (1ULL << 8 * bytes) - 1;
}

static __always_inline bool quic_take_id(struct quic *quic, struct short_bytes *id)
{
	const __u8 *here = quic_here(quic);

	id->length = *here;
#pragma unroll
	for (int at = 0; at < 3; at++)
		id->words[at] =
			load_u64(here + 1 + 8 * at) & first_bytes_mask((__s64)id->length - 8 * at);
	quic->at += 1 + id->length;
	return id->length <= QUIC_MAX_ID_BYTES;
}

static __always_inline bool quic_load(frame_t *skb, struct quic *quic, __u32 offset, __u32 bytes)
{
	quic->at = 0;
	return bytes && frame_copy_some(skb, offset, quic->packet, bytes, QUIC_PACKET_MASK);
}

/* Reads the header at `offset`, and sets `start` and `end`. */
__noinline int quic_read_header(frame_t *skb, __u32 offset, __u32 datagram_end)
{
	struct quic *quic = only_value(&quic_scratch);
	__u32 version, type;
	__u64 length;

	if (!quic ||
	    !quic_load(skb, quic, offset, min(datagram_end - offset, QUIC_HEADER_LOAD_BYTES)))
		return QUIC_LAST;
	quic->first_byte = quic->packet[0];
	type = (quic->first_byte >> 4) & 3;
	version = quic_version_index(bpf_be64_to_cpu(load_u64(quic->packet)) >> 24);
	quic->destination_id.version = version;
	quic->at = 5;
	if (!(quic->first_byte & QUIC_LONG_HEADER) || version == QUIC_VERSIONS ||
	    type == quic_versions[version % QUIC_VERSIONS].retry_type ||
	    !quic_take_id(quic, &quic->destination_id) || !quic_take_id(quic, &quic->source_id))
		return QUIC_LAST;
	type = type == quic_versions[version % QUIC_VERSIONS].initial_type ? QUIC_INITIAL :
									     QUIC_OTHER;
	length = type == QUIC_INITIAL ? quic_take_number(quic) : 0; /* of the token */
	if (offset + quic->at + length + QUIC_MIN_PROTECTED_BYTES > datagram_end)
		return QUIC_LAST;
	offset += quic->at + length;
	if (!quic_load(skb, quic, offset, 8))
		return QUIC_LAST;
	length = quic_take_number(quic);
	quic->start = offset + quic->at;
	quic->end = quic->start + length;
	return length >= QUIC_MIN_PROTECTED_BYTES && quic->start + length <= datagram_end ?
		       (int)type :
		       QUIC_LAST;
}
