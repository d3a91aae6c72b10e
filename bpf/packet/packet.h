/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From a frame to its TCP or UDP payload. */
#pragma once

#include "common/generation.h"
#include "packet/ip.h"
#include "packet/link.h"

#define MAX_HEADER_OFFSET 0x3fff

struct packet {
	struct flow_key key;
	struct fragment fragment;
	__u32 ip_offset;
	__u32 transport_offset;
	__u32 payload_offset;
	__u32 end; /* of the IP packet, before any padding */
	__u32 sequence;
	__u8 tcp_flags;
	__u8 ipv6;
	__u8 pppoe;
	__u8 is_quic;
};

static __always_inline __be64 mapped_ipv4(__be32 address)
{
	return (__u64)address << 32 | bpf_htonl(0xffff);
}

static __always_inline void turn_round(struct flow_key *key)
{
	struct flow_key was = *key;

	for (int half = 0; half < 2; half++) {
		key->source[half] = was.destination[half];
		key->destination[half] = was.source[half];
	}
	key->source_port = was.destination_port;
	key->destination_port = was.source_port;
}

/* Only a packet's first fragment has ports, but all have its identifier. */
static __always_inline void key_by_fragment(struct flow_key *key, const struct fragment *fragment)
{
	key->protocol = IPPROTO_FRAGMENT;
	key->source_port = fragment->identifier;
	key->destination_port = fragment->identifier >> 16;
}

/* A length of 0 is BIG TCP's, or that of a capture taken before segmentation. */
static __always_inline void set_end(frame_t *skb, struct packet *packet, __u32 start, __be16 length)
{
	__u32 end = start + bpf_ntohs(length), full = frame_full_length(skb);

	packet->end = length && end < full ? end : full;
}

static __always_inline bool parse_ipv4(struct cursor *cur, struct packet *packet)
{
	struct iphdr spare;
	const struct iphdr *ip = cursor_take(cur, &spare, sizeof(spare));

	if (!ip)
		return false;
	packet->key.source[1] = mapped_ipv4(ip->saddr);
	packet->key.destination[1] = mapped_ipv4(ip->daddr);
	set_end(cur->ctx, packet, packet->ip_offset, ip->tot_len);
	cur->offset = packet->ip_offset;
	packet->key.protocol = ipv4_transport(ip, &cur->offset, &packet->fragment);
	return true;
}

static __always_inline bool parse_ipv6(struct cursor *cur, struct packet *packet)
{
	struct ipv6hdr spare;
	const struct ipv6hdr *ip = cursor_take(cur, &spare, sizeof(spare));

	if (!ip)
		return false;
	for (int half = 0; half < 2; half++) {
		packet->key.source[half] = ip->saddr[half];
		packet->key.destination[half] = ip->daddr[half];
	}
	packet->ipv6 = true;
	set_end(cur->ctx, packet, cur->offset, ip->payload_len);
	cur->offset = packet->ip_offset;
	packet->key.protocol = ipv6_transport(cur->ctx, ip, &cur->offset, &packet->fragment);
	return true;
}

static __always_inline bool parse_transport(struct cursor *cur, struct packet *packet)
{
	struct tcphdr spare;
	const struct tcphdr *tcp;
	const struct udphdr *udp;

	packet->transport_offset = packet->payload_offset = cur->offset;
	if (unlikely(packet->fragment.offset))
		return packet->key.protocol == IPPROTO_TCP;
	opaque(cur->offset);
	cur->offset &= MAX_HEADER_OFFSET;
	if (packet->key.protocol == IPPROTO_UDP) {
		udp = cursor_take(cur, &spare, sizeof(*udp));
		if (!udp)
			return false;
		packet->key.source_port = udp->source;
		packet->key.destination_port = udp->dest;
		packet->payload_offset = cur->offset;
		return packet->payload_offset < packet->end;
	}
	tcp = packet->key.protocol == IPPROTO_TCP ? cursor_take(cur, &spare, sizeof(spare)) : NULL;
	if (!tcp || tcp->data_offset >> 4 < sizeof(*tcp) / 4)
		return false;
	packet->key.source_port = tcp->source;
	packet->key.destination_port = tcp->dest;
	packet->sequence = bpf_ntohl(tcp->seq);
	packet->tcp_flags = tcp->flags;
	packet->payload_offset += (tcp->data_offset >> 4) * 4;
	return packet->payload_offset <= packet->end;
}

/* False for what is neither TCP nor UDP, or is cut short. */
static __always_inline bool parse_packet(frame_t *skb, struct packet *packet)
{
	struct cursor cur = { .ctx = skb };
	enum payload payload = settings.raw_ip ? parse_raw_ip(cur) : parse_ethernet(&cur);

	packet->ip_offset = cur.offset;
	packet->pppoe = cur.in_pppoe;
	if (payload == PAYLOAD_IPV4 ? !parse_ipv4(&cur, packet) :
				      payload != PAYLOAD_IPV6 || !parse_ipv6(&cur, packet))
		return false;
	return parse_transport(&cur, packet);
}
