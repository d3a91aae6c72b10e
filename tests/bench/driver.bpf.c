// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * BPF_PROG_TEST_RUN repeats one frame, which would keep one cache line of any table hot. This
 * program gives the frame a new source each time and hands it to the contestant.
 */
#include "vmlinux.h"

#include <bpf/bpf_helpers.h>

#define SOURCE_WORDS_MAX (1 << 24)

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} contestant SEC(".maps");

const volatile bool ipv6;
const volatile __u64 source_words;

__u32 sources[SOURCE_WORDS_MAX] __attribute__((aligned(16)));
__u64 next_word;

/* The kernel reports whole nanoseconds a packet, which is too coarse, so a run times itself. */
__u64 packets_left, timed_packets;
__u64 start_ns, end_ns;
__u64 dropped, passed;

static __always_inline bool write_next_source(struct xdp_md *ctx)
{
	void *header = (void *)(long)ctx->data + sizeof(struct ethhdr);
	__u64 word = next_word;

	if (header + sizeof(struct ipv6hdr) > (void *)(long)ctx->data_end)
		return false;
	if (ipv6) {
		const __u64 *source = (void *)&sources[word & (SOURCE_WORDS_MAX - 4)];

		((struct ipv6hdr *)header)->saddr[0] = source[0];
		((struct ipv6hdr *)header)->saddr[1] = source[1];
		word += 4;
	} else {
		((struct iphdr *)header)->saddr = sources[word & (SOURCE_WORDS_MAX - 1)];
		word++;
	}
	next_word = word < source_words ? word : 0;
	return true;
}

/* A tail call from a function returns to that function's caller, which so sees the verdict. */
static __noinline int call_contestant(struct xdp_md *ctx)
{
	int verdict = XDP_ABORTED;

	bpf_tail_call_static(ctx, &contestant, 0);
	/* Otherwise clang takes this for the only possible result. */
	asm volatile("" : "+r"(verdict));
	return verdict;
}

SEC("xdp.frags")
int drive(struct xdp_md *ctx)
{
	int verdict;

	if (packets_left == timed_packets)
		start_ns = bpf_ktime_get_ns();
	if (!write_next_source(ctx))
		return XDP_ABORTED;
	verdict = call_contestant(ctx);
	dropped += verdict == XDP_DROP;
	passed += verdict == XDP_PASS;
	if (!--packets_left)
		end_ns = bpf_ktime_get_ns();
	return verdict;
}

SEC("xdp.frags")
int empty(void)
{
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
