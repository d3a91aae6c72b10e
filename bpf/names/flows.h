/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What is remembered between packets. Only a message that spans packets takes an entry, and a full
 * table forgets its oldest. The loader gives the tables more room on a machine with many CPUs.
 */
#pragma once

#include "names/quic_keys.h"
#include "names/stream.h"
#include "packet/packet.h"

#define SERVER_MARKS 32768

/* A QUIC connection's state is HELLO_HEADER while its name is awaited. */
struct connection {
	struct short_bytes id; /* the one that its Initial keys come from */
	__u32 next_number;     /* after the highest packet number so far */
	__u8 state;
	__u8 slot;
};

union flow {
	struct stream stream;
	struct connection connection;
};

_Static_assert(sizeof(union flow) == sizeof(struct stream), "a stream is saved as a flow");

struct flows {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 2560);
	__uint(key_size, sizeof(struct flow_key));
	__uint(value_size, sizeof(union flow));
};

/* Two tables, so that an incoming flood cannot push out what this machine sends. */
struct flows flows_in SEC(".maps");
struct flows flows_out SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 320);
	__uint(key_size, sizeof(struct flow_key));
	__uint(value_size, HELD_BYTES);
} flow_texts SEC(".maps");

/*
 * Marks the directions that carry no requests, so that a transfer costs little and is never taken
 * for one: a server's, and a client's that began with many segments of something else. A mark is
 * the flow's fingerprint and a count of those segments. It needs no lock, and a SYN flood can only
 * overwrite marks.
 */
#define MARK_COUNT_MASK 63
#define MARK_OPAQUE 32

struct server_marks {
	__u32 marks[SERVER_MARKS];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct server_marks));
} servers SEC(".maps");

/* Marks outlast an image, so its seeds cannot key this. */
static __always_inline __u64 flow_hash(const struct flow_key *key)
{
	const __u64 *words = (const __u64 *)key;
	__u64 hash = 0;

#pragma unroll
	for (__u32 at = 0; at < sizeof(*key) / sizeof(*words); at++)
		hash = (rotate_left(hash, 32) ^ words[at]) * HASH_GOLDEN;
	return hash;
}

static __always_inline __u32 *server_mark(__u64 hash)
{
	struct server_marks *table = only_value(&servers);

	return table ? &table->marks[hash >> 49] : NULL;
}

static __always_inline __u32 mark_of(__u64 hash)
{
	return ((__u32)(hash >> 16) | 1U << 31) & ~MARK_COUNT_MASK;
}

static __always_inline bool stream_has_text(const struct stream *stream)
{
	return stream->name_length || stream->target_length;
}

static __always_inline void count_unreadable(void)
{
	struct counters *totals = only_value(&counters);

	if (totals)
		totals->unreadable_names++;
}

static __always_inline void *flows_of(const struct flow_key *key)
{
	return key->egress ? &flows_out : &flows_in;
}

static __always_inline const union flow *flow_find(const struct flow_key *key)
{
	return key->egress ? bpf_map_lookup_elem(&flows_out, key) :
			     bpf_map_lookup_elem(&flows_in, key);
}

static __always_inline void flow_save(const struct flow_key *key, const void *flow)
{
	bpf_map_update_elem(flows_of(key), key, flow, BPF_ANY);
}

static __always_inline void flow_forget(const struct flow_key *key)
{
	bpf_map_delete_elem(flows_of(key), key);
	bpf_map_delete_elem(&flow_texts, key);
}

#define TEXT_PART_BYTES 256

struct text_copy {
	const __u8 *from;
	__u8 *to;
};

static long copy_text_part(__u32 index, const struct text_copy *copy)
{
	__u64 at = (__u64)index * TEXT_PART_BYTES;
	const __u8 *from = copy->from;
	__u8 *to = copy->to;

	opaque(at);
	if (at > HELD_BYTES - TEXT_PART_BYTES)
		return 1;
#pragma unroll
	for (int word = 0; word < TEXT_PART_BYTES / 8; word++)
		((__u64 *)(to + at))[word] = load_u64(from + at + word * 8);
	return 0;
}

/* Fetches the first `bytes` of the flow's text or hello; false if it has been forgotten. */
static __always_inline bool flow_fetch_text(const struct flow_key *key, void *to, __u32 bytes)
{
	struct text_copy copy = { bpf_map_lookup_elem(&flow_texts, key), to };

	if (!copy.from)
		return false;
	bpf_loop(bytes / TEXT_PART_BYTES + 1, copy_text_part, &copy, 0);
	return true;
}
