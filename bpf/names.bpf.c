// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Judges requests, in both directions, by the name or URL that they ask for. */
#include "frame_skb.h"

#include "quic.h"
#include "refuse.h"
#include "tcp.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

static __always_inline bool judge_dns_datagram(frame_t *skb, const struct packet *packet)
{
	struct scratch *work = only_value(&scratch);
	enum step step;

	if (!work)
		return false;
	work->stream = (struct stream){};
	step = dns_start_message(&work->stream, packet->end - packet->payload_offset);
	if (step == STEP_ON)
		step = read_payload(skb, work, packet->payload_offset, packet->end);
	if (step == STEP_UNREADABLE || step == STEP_FOREIGN)
		count_unreadable();
	return step == STEP_BLOCKED;
}

/* TC_ACT_UNSPEC passes a packet on to the hook's other programs. */
SEC("tc")
int bloomxdp_names(frame_t *skb)
{
	struct packet packet = { .key.egress = skb->cb[CB_EGRESS] };
	bool blocked = false;

	if (!parse_packet(skb, &packet))
		return TC_ACT_UNSPEC;
	if (packet.key.protocol == IPPROTO_TCP)
		blocked = judge_tcp(skb, &packet);
	else if (judge_quic(skb, &packet))
		blocked = packet.is_quic = true;
	else if (packet.key.destination_port == bpf_htons(DNS_PORT))
		blocked = judge_dns_datagram(skb, &packet);
	if (!blocked)
		return TC_ACT_UNSPEC;
	return settings.silent ? TC_ACT_SHOT : refuse(skb, &packet);
}
