// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* What a hook costs before its program does anything. */
#include "vmlinux.h"

#include <bpf/bpf_helpers.h>

SEC("xdp.frags")
int empty_xdp(void)
{
	return XDP_PASS;
}

SEC("tc")
int empty_tc(void)
{
	return TC_ACT_UNSPEC;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
