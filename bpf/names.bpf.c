// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Judges requests, in both directions, by the name or URL that they ask for. */
#include "packet/frame_skb.h"

#include "names/quic.h"
#include "names/refuse.h"
#include "names/tcp.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

static __always_inline bool judge_dns_datagram(frame_t *skb, const struct packet *packet)
{
	struct scratch *work = only_value(&scratch);
	enum step step;

	if (!work)
		return false;
	note_flow(work, packet);
	work->stream = (struct stream){};
	step = dns_start_message(&work->stream, packet->end - packet->payload_offset);
	if (step == STEP_ON)
		step = read_payload(skb, work, packet->payload_offset, packet->end);
	if (step == STEP_UNREADABLE || step == STEP_FOREIGN)
		count_unreadable();
	return step == STEP_BLOCKED;
}

SEC("tc")
int bloomxdp_names(frame_t *skb)
{
	struct packet packet = { .key.egress = frame_is_egress(skb) };
	bool blocked = false;

	if (!parse_packet(skb, &packet))
		return FRAME_PASS;
	if (packet.key.protocol == IPPROTO_TCP)
		blocked = judge_tcp(skb, &packet);
	else if (judge_quic(skb, &packet))
		blocked = packet.is_quic = true;
	else if (packet.key.destination_port == bpf_htons(DNS_PORT))
		blocked = judge_dns_datagram(skb, &packet);
	if (!blocked)
		return FRAME_PASS;
	return settings.silent ? FRAME_DROP : refuse(skb, &packet);
}
