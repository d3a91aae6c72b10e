// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * The program that the driver holds. It never changes, because replacing an XDP program resets
 * some drivers' links; a reload changes where it jumps.
 */
#include "maps.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

/* A global variable is read with one load; a map lookup takes eight instructions. */
volatile struct control control;

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, __u32);
} dispatch SEC(".maps");

/*
 * A jump fails if a reload emptied its slot after `side` was read. The other slot then holds the
 * new generation. Constant slots let the JIT emit direct jumps.
 */
static __always_inline void jump(void *ctx, enum hook hook)
{
	if (control.side)
		bpf_tail_call_static(ctx, &dispatch, DISPATCH_SLOT(hook, 1));
	bpf_tail_call_static(ctx, &dispatch, DISPATCH_SLOT(hook, 0));
	bpf_tail_call_static(ctx, &dispatch, DISPATCH_SLOT(hook, 1));
}

SEC("xdp.frags")
int bloomxdp(struct xdp_md *ctx)
{
	jump(ctx, HOOK_XDP);
	return XDP_PASS;
}
