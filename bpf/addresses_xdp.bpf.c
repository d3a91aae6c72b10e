// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Judges each incoming packet by its source address. */
#include "packet/frame_xdp.h"

#include "addresses/plain.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

/* Every path gives the verdict of apply_policy(); judge_frame() is the one that takes any frame. */
SEC("xdp.frags")
int bloomxdp_source(frame_t *ctx)
{
	if (is_plain_ipv4(ctx)) {
		struct peer peer = plain_peer(ctx);
		bool flooded = in_flood;

		if (flooded && is_main_list_host(&peer)) {
			count_match(ACTION_DROP, settings.main_slot, peer.bytes);
			return FRAME_DROP;
		}
		if (!flooded || !bloom_is_a_burden()) {
			peer.match = lookup_address4(live_image(), peer.high >> 32);
			return judge_peer(ctx, &peer);
		}
	}
	return judge_frame(ctx);
}
