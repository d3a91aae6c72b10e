/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Sending matches to watchers. In each epoch a CPU sends its first matches in full, and then ever
 * fewer, so a flood costs a countdown and a watcher that has died costs no more.
 */
#pragma once

#include "common/generation.h"

#define EVENTS_A_STAGE 128
#define MAX_STAGE 24

struct sampler {
	__u32 epoch;
	__u32 countdown;
	__u32 sent;
};

/* Addresses and names apart, so that a flood of one does not hide the other. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 2);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct sampler));
} samplers SEC(".maps");

struct ring {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 16);
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, MAX_WATCHERS);
	__type(key, __u32);
	__array(values, struct ring);
} watcher_rings SEC(".maps");

/* How many packets this one should stand for; 0 to leave it out. */
static __always_inline __u32 sample_by(struct sampler *sampler)
{
	__u32 epoch = live()->epoch, weight;

	if (!sampler || settings.scanning)
		return 1;
	if (unlikely(sampler->epoch != epoch))
		*sampler = (struct sampler){ .epoch = epoch };
	if (likely(sampler->countdown)) {
		sampler->countdown--;
		return 0;
	}
	weight = 1 << (sampler->sent / EVENTS_A_STAGE);
	sampler->sent += sampler->sent < MAX_STAGE * EVENTS_A_STAGE;
	/* A fixed stride would keep missing the same sources of a regular pattern. */
	sampler->countdown = bpf_get_prandom_u32() % (2 * weight - 1);
	return weight;
}

static __always_inline __u32 sample(bool is_name)
{
	__u32 index = is_name;

	return sample_by(bpf_map_lookup_elem(&samplers, &index));
}

static __always_inline void publish(struct event *event, __u64 bytes)
{
	__u32 audience =
		event->action == ACTION_PASS ? live()->unlisted_watchers : live()->watchers;

	event->generation = settings.generation;
	for (__u32 watcher = 0; watcher < MAX_WATCHERS; watcher++) {
		__u32 slot = watcher;
		void *ring =
			(audience >> slot) & 1 ? bpf_map_lookup_elem(&watcher_rings, &slot) : NULL;

		if (ring)
			bpf_ringbuf_output(ring, event, bytes, BPF_RB_NO_WAKEUP);
	}
}
