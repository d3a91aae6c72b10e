// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * BPF_PROG_TEST_RUN repeats one frame, which would keep one cache line of any table hot. This
 * program gives the frame a new source each time and hands it to the contestant.
 */
#include "driver.bpf.h"

#define SOURCE_WORDS_MAX (1 << 24)

const volatile bool ipv6;
const volatile __u8 vlan_tags;
const volatile __u64 source_words;

__u32 sources[SOURCE_WORDS_MAX] __attribute__((aligned(16)));
__u64 next_word;

static __always_inline bool write_next_source(struct xdp_md *ctx)
{
	void *header = (void *)(long)ctx->data + sizeof(struct ethhdr) +
		       vlan_tags * sizeof(struct vlan_hdr);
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

SEC("xdp")
int drive(struct xdp_md *ctx)
{
	start_packet();
	if (!write_next_source(ctx))
		return XDP_ABORTED;
	return judge_packet(ctx, XDP_DROP, XDP_PASS);
}

SEC("xdp")
int empty(void)
{
	return XDP_PASS;
}
