/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What each program of a generation sees: its image, its settings and the lasting counters. */
#pragma once

#include "maps.h"

const volatile struct settings settings = {};

/* The loader supplies the map, whose value is as large as the image. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct image));
} image_map SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct counters);
} counters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, LIST_SLOTS);
	__type(key, __u32);
	__type(value, struct list_hits);
} list_hits SEC(".maps");

static __always_inline void *only_value(void *map)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(map, &zero);
}

static __always_inline void count_passed(struct counters *totals, __u64 bytes)
{
	totals->passed_packets++;
	totals->passed_bytes += bytes;
}

static __always_inline void count_match(struct counters *totals, enum action action, __u32 tag,
					__u64 bytes)
{
	__u32 slot = settings.list_slots[tag % TAG_COUNT];
	struct list_hits *hits;

	if (likely(action == ACTION_DROP)) {
		totals->dropped_packets++;
		totals->dropped_bytes += bytes;
	} else if (action == ACTION_FLAG) {
		totals->flagged_packets++;
		totals->flagged_bytes += bytes;
	} else {
		totals->allowed_packets++;
		totals->allowed_bytes += bytes;
	}
	hits = bpf_map_lookup_elem(&list_hits, &slot);
	if (hits) {
		hits->packets++;
		hits->bytes += bytes;
	}
}
