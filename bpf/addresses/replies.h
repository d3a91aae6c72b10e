/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* --allow-replies: the flows that this side has opened to listed peers. */
#pragma once

#include "packet/packet.h"

#define SECOND_NS 1000000000ULL
#define TCP_IDLE_NS (5 * 86400 * SECOND_NS)
#define UDP_IDLE_NS (180 * SECOND_NS)
#define SHORT_IDLE_NS (30 * SECOND_NS)

/* Keyed as the outgoing packets are, with the time at which the flow lapses. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 65536);
	__uint(key_size, sizeof(struct flow_key));
	__uint(value_size, sizeof(__u64));
} replies SEC(".maps");

#define CONTACT_ROWS 1024
#define CONTACT_ROW_BYTES 64

/*
 * A byte, picked by hash, for each listed peer that anything was ever sent to. A flood's sources
 * have none, so they skip `replies`. Nothing is cleared: a stale byte costs only that lookup.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, CONTACT_ROWS);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, CONTACT_ROW_BYTES);
} contacts SEC(".maps");

static __always_inline __u8 *contact_of(__u64 high, __u64 low)
{
	__u64 mixed = (high ^ (high >> 32) ^ (low * HASH_GOLDEN)) * HASH_GOLDEN;
	__u32 index = (mixed >> 54) % CONTACT_ROWS;
	__u8 *row = bpf_map_lookup_elem(&contacts, &index);

	return row ? &row[(mixed >> 48) % CONTACT_ROW_BYTES] : NULL;
}

static __always_inline void note_contact(__u64 high, __u64 low)
{
	__u8 *contact = contact_of(high, low);

	if (contact && !*contact)
		*contact = true;
}

static __always_inline bool may_be_contact(__u64 high, __u64 low)
{
	const __u8 *contact = settings.knows_contacts ? contact_of(high, low) : NULL;

	return !contact || *contact;
}

enum icmp_role {
	ICMP_OTHER,
	ICMP_ECHO_REQUEST,
	ICMP_ECHO_REPLY,
	ICMP_ERROR,
};

static __always_inline enum icmp_role icmp_role(bool ipv6, __u8 type)
{
	if (ipv6)
		return type == 128 ? ICMP_ECHO_REQUEST :
		       type == 129 ? ICMP_ECHO_REPLY :
		       type < 128  ? ICMP_ERROR :
				     ICMP_OTHER;
	if (type == 3 || type == 11 || type == 12)
		return ICMP_ERROR;
	return type == 8 ? ICMP_ECHO_REQUEST : type == 0 ? ICMP_ECHO_REPLY : ICMP_OTHER;
}

/*
 * Fills in the flow of the IP packet at `offset`, which may be one that an error quotes. An echo's
 * identifier stands for both ports. Returns the packet's enum icmp_role, or -1 if it has no flow.
 */
__noinline int read_flow(frame_t *ctx, struct packet *packet, __u32 offset, __u32 ipv6)
{
	struct cursor cur = { ctx, offset & MAX_HEADER_OFFSET, false };
	__be16 words[4];
	__u8 protocol;

	if (!packet)
		return -1;
	*packet = (struct packet){ .ip_offset = cur.offset };
	if (ipv6 ? !parse_ipv6(&cur, packet) : !parse_ipv4(&cur, packet))
		return -1;
	packet->transport_offset = cur.offset;
	protocol = packet->key.protocol;
	if (packet->fragment.offset)
		return ICMP_OTHER;
	if (!frame_copy(ctx, cur.offset, words, sizeof(words)))
		return -1;
	if (protocol == (ipv6 ? IPPROTO_ICMPV6 : IPPROTO_ICMP)) {
		packet->key.source_port = packet->key.destination_port = words[2];
		return icmp_role(ipv6, words[0]);
	}
	packet->key.source_port = words[0];
	packet->key.destination_port = words[1];
	if (protocol == IPPROTO_TCP)
		frame_copy(ctx, cur.offset + __builtin_offsetof(struct tcphdr, flags),
			   &packet->tcp_flags, 1);
	return protocol == IPPROTO_TCP || protocol == IPPROTO_UDP ? ICMP_OTHER : -1;
}

static __always_inline bool opens_connection(const struct packet *packet)
{
	return (packet->tcp_flags & (TCP_SYN | TCP_ACK)) == TCP_SYN;
}

static __always_inline void keep_open(const struct flow_key *key, __u64 idle_ns, bool may_open)
{
	__u64 until_ns = bpf_ktime_get_boot_ns() + idle_ns,
	      *known = bpf_map_lookup_elem(&replies, key);

	if (known)
		*known = until_ns;
	else if (may_open)
		bpf_map_update_elem(&replies, key, &until_ns, BPF_ANY);
}

static __always_inline bool is_open(const struct flow_key *key)
{
	const __u64 *until_ns = bpf_map_lookup_elem(&replies, key);

	return until_ns && *until_ns > bpf_ktime_get_boot_ns();
}

/* Only a SYN opens a TCP flow, or answering a peer that has just been listed would keep it in. */
__noinline int note_outgoing(frame_t *ctx, __u32 offset, __u32 ipv6)
{
	struct packet packet = {};
	int role = read_flow(ctx, &packet, offset, ipv6);

	if (role < 0 || packet.fragment.offset)
		return 0;
	if (packet.key.protocol == IPPROTO_TCP)
		keep_open(&packet.key, packet.tcp_flags & TCP_RST ? SHORT_IDLE_NS : TCP_IDLE_NS,
			  opens_connection(&packet));
	else if (packet.key.protocol == IPPROTO_UDP)
		keep_open(&packet.key, UDP_IDLE_NS, true);
	else if (role == ICMP_ECHO_REQUEST)
		keep_open(&packet.key, SHORT_IDLE_NS, true);
	return 0;
}

/* A reply's first fragment vouches for the rest. */
__noinline int is_reply(frame_t *ctx, __u32 offset, __u32 ipv6)
{
	struct packet packet = {};
	int role = read_flow(ctx, &packet, offset, ipv6);

	if (role == ICMP_ERROR)
		return read_flow(ctx, &packet, packet.transport_offset + sizeof(struct icmphdr),
				 ipv6) >= 0 &&
		       is_open(&packet.key);
	if (role < 0 || role == ICMP_ECHO_REQUEST || opens_connection(&packet))
		return false;
	turn_round(&packet.key);
	if (!packet.fragment.offset && !is_open(&packet.key))
		return false;
	if (!packet.fragment.is_part)
		return true;
	key_by_fragment(&packet.key, &packet.fragment);
	if (packet.fragment.offset)
		return is_open(&packet.key);
	keep_open(&packet.key, SHORT_IDLE_NS, true);
	return true;
}
