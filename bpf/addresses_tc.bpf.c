// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* What XDP cannot do for addresses: outgoing packets, marks, and interfaces that have no XDP. */
#include "packet/frame_skb.h"

#include "addresses/policy.h"
#include "common/dispatch.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

SEC("tc")
int bloomxdp_peer(frame_t *skb)
{
	bool egress = frame_is_egress(skb);
	bool has_work = egress ? settings.outbound || settings.allow_replies :
				 !settings.has_xdp || settings.mark;

	if (has_work && judge_frame(skb) == FRAME_DROP)
		return FRAME_DROP;
	if (settings.has_names && !(egress && settings.loopback)) {
		/* If a reload has just emptied this side's slot, the other has the new program. */
		bpf_tail_call(skb, &tc_dispatch, TC_SECOND_PROGRAM + settings.side);
		bpf_tail_call(skb, &tc_dispatch, TC_SECOND_PROGRAM + !settings.side);
	}
	return FRAME_PASS;
}
