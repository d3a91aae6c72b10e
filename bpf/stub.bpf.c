// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * The programs that the hooks hold. They never change, because replacing an XDP program resets
 * some drivers' links; a reload changes where they jump.
 */
#include "common/dispatch.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

/* A global variable is read with one load; a map lookup takes eight instructions. */
volatile struct control control;

/* One slot for each side. XDP and TC cannot share an array. */
struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, __u32);
} dispatch SEC(".maps");

/*
 * A jump fails if a reload emptied its slot just after `side` was read, so it is tried twice.
 * Constant slots let the JIT emit direct jumps.
 */
static __always_inline void jump(void *ctx, const void *programs)
{
#pragma unroll
	for (int attempt = 0; attempt < 2; attempt++) {
		if (control.side)
			bpf_tail_call_static(ctx, programs, 1);
		else
			bpf_tail_call_static(ctx, programs, 0);
	}
}

SEC("xdp.frags")
int bloomxdp(struct xdp_md *ctx)
{
	jump(ctx, &dispatch);
	return XDP_PASS;
}

static __always_inline int jump_tc(struct __sk_buff *skb, enum hook hook)
{
	skb->cb[CB_EGRESS] = hook == TC_EGRESS;
	jump(skb, &tc_dispatch);
	return TC_ACT_UNSPEC;
}

SEC("tc")
int bloomxdp_in(struct __sk_buff *skb)
{
	return jump_tc(skb, TC_INGRESS);
}

SEC("tc")
int bloomxdp_out(struct __sk_buff *skb)
{
	return jump_tc(skb, TC_EGRESS);
}
