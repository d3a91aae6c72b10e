/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the XDP and TC drivers share: the jump to a contestant, the clock and the verdict counts. */
#pragma once

#include "vmlinux.h"

#include <bpf/bpf_helpers.h>

#include "round.h"

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} contestant SEC(".maps");

struct round this_round;

/* A tail call from a function returns to that function's caller, which so sees the verdict. */
static __noinline int call_contestant(void *ctx)
{
	/* Neither hook's driver counts this as a drop or a pass. */
	int verdict = 0;

	bpf_tail_call_static(ctx, &contestant, 0);
	/* Otherwise clang takes this for the only possible result. */
	asm volatile("" : "+r"(verdict));
	return verdict;
}

static __always_inline void start_packet(void)
{
	if (this_round.packets_left == this_round.timed_packets)
		this_round.start_ns = bpf_ktime_get_ns();
}

static __always_inline int judge_packet(void *ctx, int drop, int pass)
{
	int verdict = call_contestant(ctx);

	this_round.dropped += verdict == drop;
	this_round.passed += verdict == pass;
	if (!--this_round.packets_left)
		this_round.end_ns = bpf_ktime_get_ns();
	return verdict;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
