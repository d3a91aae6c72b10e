// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Judges each incoming packet by its source address. */
#include "frame_xdp.h"

#include "addresses.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

SEC("xdp.frags")
int bloomxdp_source(frame_t *ctx)
{
	if (likely(!settings.raw_ip) && likely(is_plain_ipv4(ctx)))
		return judge_ipv4(ctx, frame_start(ctx) + sizeof(struct ethhdr),
				  sizeof(struct ethhdr));
	return judge_frame(ctx);
}
