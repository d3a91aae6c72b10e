/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What is remembered between packets. Only a message that spans packets takes an entry, and a full
 * table forgets its oldest. The loader gives the tables more room on a machine with many CPUs.
 */
#pragma once

#include "packet.h"
#include "stream.h"

#define SERVER_MARKS 65536

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 6144);
	__uint(key_size, sizeof(struct flow_key));
	__uint(value_size, sizeof(struct stream));
} flows SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 384);
	__uint(key_size, sizeof(struct flow_key));
	__uint(value_size, sizeof(struct stream_text));
} flow_texts SEC(".maps");

/*
 * Marks the server's direction of a connection, so that a download is never taken for a request.
 * It needs no lock, and a SYN flood can only overwrite marks.
 */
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

	return table ? &table->marks[hash >> 48] : NULL;
}

static __always_inline __u32 mark_of(__u64 hash)
{
	return (__u32)(hash >> 16) | 1;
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

static __always_inline void flow_forget(const struct flow_key *key)
{
	bpf_map_delete_elem(&flows, key);
	bpf_map_delete_elem(&flow_texts, key);
}

struct text_copy {
	const struct stream_text *from;
	struct stream_text *to;
};

static long copy_text_part(__u32 index, const struct text_copy *copy)
{
	__u64 at = (__u64)index * COPY_BYTES;

	opaque(at);
	if (at > sizeof(struct stream_text) - COPY_BYTES)
		return 1;
#pragma unroll
	for (int word = 0; word < COPY_BYTES / 8; word++)
		((__u64 *)((__u8 *)copy->to + at))[word] =
			load_u64((const __u8 *)copy->from + at + word * 8);
	return 0;
}

/* Fetches the first `bytes` of the flow's text; false if it has been forgotten. */
static __always_inline bool flow_fetch_text(const struct flow_key *key, struct scratch *work,
					    __u32 bytes)
{
	struct text_copy copy = { bpf_map_lookup_elem(&flow_texts, key), &work->text };

	if (!copy.from)
		return false;
	bpf_loop(bytes / COPY_BYTES + 1, copy_text_part, &copy, 0);
	return true;
}
