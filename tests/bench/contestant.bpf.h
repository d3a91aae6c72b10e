/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The least that a filter does around its lookup: find the source and count the drop. */
#pragma once

#include "vmlinux.h"

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} drops SEC(".maps");

static __always_inline void *header_after_ethernet(long data, long end, __u16 protocol, __u32 size)
{
	struct ethhdr *ethernet = (void *)data;
	void *header = ethernet + 1;

	if (header + size > (void *)end || ethernet->h_proto != bpf_htons(protocol))
		return NULL;
	return header;
}

static __always_inline void *network_header(struct xdp_md *ctx, __u16 protocol, __u32 size)
{
	return header_after_ethernet(ctx->data, ctx->data_end, protocol, size);
}

static __always_inline void count_drop(void)
{
	__u64 *count = bpf_map_lookup_elem(&drops, &(__u32){ 0 });

	if (count)
		++*count;
}

static __always_inline int drop_if(bool listed)
{
	if (!listed)
		return XDP_PASS;
	count_drop();
	return XDP_DROP;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
