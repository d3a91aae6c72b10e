// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Overwrites the packet with the next prepared frame and hands it to a TC contestant. */
#include "driver.bpf.h"

/* The loader sizes these. `cleared` is the contestant's own map. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, 1);
} frames SEC(".maps"), cleared SEC(".maps");

const volatile __u32 frame_bytes, frame_count, cleared_words;

__u32 next_frame;

static __always_inline bool write_next_frame(struct __sk_buff *skb)
{
	__u32 index = next_frame;
	const void *frame = bpf_map_lookup_elem(&frames, &index);

	next_frame = index + 1 < frame_count ? index + 1 : 0;
	return frame && !bpf_skb_store_bytes(skb, 0, frame, frame_bytes, 0);
}

static __always_inline bool clear_if_due(void)
{
	__u32 first = 0;
	__u64 *value;

	if (!cleared_words)
		return true;
	value = bpf_map_lookup_elem(&cleared, &first);
	if (!value)
		return false;
	for (__u32 at = 0; at < cleared_words; at++)
		((volatile __u64 *)value)[at] = 0;
	return true;
}

SEC("tc")
int drive(struct __sk_buff *skb)
{
	start_packet();
	if (!clear_if_due() || !write_next_frame(skb))
		return TC_ACT_SHOT;
	return judge_packet(skb, TC_ACT_SHOT, TC_ACT_UNSPEC);
}

SEC("tc")
int empty(void)
{
	return TC_ACT_UNSPEC;
}
