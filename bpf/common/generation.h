/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What each program of a generation sees: its image, its settings and the lasting counters. */
#pragma once

#include "events.h"
#include "live.h"
#include "maps.h"

const volatile struct settings settings SEC(".rodata.settings") = {};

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

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct live));
} live_map SEC(".maps");

/* The loader turns a reference to either map into the address of its value, saving a lookup. */
static __always_inline const void *address_of_value(const void *map)
{
	opaque(map);
	return map;
}

static __always_inline const struct image *live_image(void)
{
	return address_of_value(&image_map);
}

static __always_inline const volatile struct live *live(void)
{
	return address_of_value(&live_map);
}

static __always_inline void *only_value(void *map)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(map, &zero);
}

/* Every count of packets is followed by its count of bytes. Gives the new count of packets. */
static __always_inline __u64 count(__u64 *packets, __u64 bytes)
{
	packets[1] += bytes;
	return ++packets[0];
}

/* Gives this CPU's count of the action. */
static __always_inline __u64 count_match(enum action action, __u32 slot, __u64 bytes)
{
	struct list_hits *hits = bpf_map_lookup_elem(&list_hits, &slot);
	struct counters *totals;

	if (likely(hits))
		count(&hits->packets, bytes);
	totals = only_value(&counters);
	if (unlikely(!totals))
		return 0;
	if (action == ACTION_DROP)
		return count(&totals->dropped_packets, bytes);
	return count(action == ACTION_FLAG ? &totals->flagged_packets : &totals->allowed_packets,
		     bytes);
}
