/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Making a blocked client fail at once. The packet itself is cut down into the answer, which is
 * therefore never larger than what came.
 */
#pragma once

#include "names/dns.h"
#include "names/quic_close.h"
#include "packet/packet.h"

#define ANSWER_HOP_LIMIT 64
#define DNS_RECURSION_DESIRED 0x0100
#define DNS_CHECKING_DISABLED 0x0010
#define DNS_RECURSION_AVAILABLE 0x0080
#define DNS_NAME_ERROR 3
#define DNS_TYPE_OPT 41
#define DNS_MAX_ANSWER_BYTES 512

struct dns_header {
	__be16 identifier;
	__be16 flags;
	__be16 counts[4]; /* questions, answers, authorities, additional records */
};

/* An EDNS record, up to its options. */
struct dns_opt {
	__u8 root;
	__u8 type[2];
	__u8 settings[6];
	__u8 options_length[2];
};

enum {
	FROM_NEAR = 1, /* a private source, or one on a connected subnet */
	TO_BROADCAST,
};

__noinline int judge_networks(const struct flow_key *key)
{
	__u32 found = 0;

	for (__u32 at = 0; key && at < MAX_NEAR_NETWORKS && at < settings.near_count; at++) {
		const volatile struct network *network = &settings.near[at];

		if (key->destination[1] == network->broadcast && !key->destination[0] &&
		    network->broadcast)
			return TO_BROADCAST;
		if (!((key->source[0] ^ network->address[0]) & network->mask[0]) &&
		    !((key->source[1] ^ network->address[1]) & network->mask[1]))
			found = FROM_NEAR;
	}
	return found;
}

/* IPv4's test takes in the reserved block and the broadcast address. */
static __always_inline bool is_group(const struct packet *packet, const __be64 address[2])
{
	return packet->ipv6 ? (__u8)address[0] == 0xff : (__u8)(address[1] >> 32) >= 224;
}

/* These rules keep the machine from being used as a reflector. */
static __always_inline bool may_answer(frame_t *skb, const struct packet *packet)
{
	__u32 plain_header = packet->ipv6 ? sizeof(struct ipv6hdr) : sizeof(struct iphdr);
	struct ethhdr ethernet;
	int networks;

	if (packet->fragment.is_part ||
	    packet->transport_offset != packet->ip_offset + plain_header ||
	    is_group(packet, packet->key.source) || is_group(packet, packet->key.destination))
		return false;
	if (!settings.raw_ip && (!frame_copy(skb, 0, &ethernet, sizeof(ethernet)) ||
				 (ethernet.h_dest[0] | ethernet.h_source[0]) & 1))
		return false;
	networks = judge_networks(&packet->key);
	return networks == FROM_NEAR ||
	       (networks != TO_BROADCAST && packet->key.egress && !skb->ingress_ifindex);
}

static __always_inline bool store(frame_t *skb, __u32 offset, const void *from, __u32 size)
{
	return !bpf_skb_store_bytes(skb, offset, from, size, 0);
}

static __always_inline bool swap_link_addresses(frame_t *skb)
{
	__u8 addresses[18] __attribute__((aligned(2)));

	if (settings.raw_ip)
		return true;
	if (!frame_copy(skb, 0, addresses, 12))
		return false;
	__builtin_memcpy(addresses + 12, addresses, 6);
	return store(skb, 0, addresses + 6, 12);
}

static __always_inline __u16 fold(__u32 sum)
{
	sum = (sum & 0xffff) + (sum >> 16);
	return sum + (sum >> 16);
}

static __always_inline bool write_ip_header(frame_t *skb, const struct packet *packet,
					    __u16 payload_bytes)
{
	const struct flow_key *key = &packet->key;
	struct iphdr ip = { .version_ihl = 0x45,
			    .ttl = ANSWER_HOP_LIMIT,
			    .protocol = key->protocol };

	if (packet->ipv6) {
		struct ipv6hdr ipv6 = { bpf_htonl(6 << 28),
					bpf_htons(payload_bytes),
					key->protocol,
					ANSWER_HOP_LIMIT,
					{ key->source[0], key->source[1] },
					{ key->destination[0], key->destination[1] } };

		return store(skb, packet->ip_offset, &ipv6, sizeof(ipv6));
	}
	ip.tot_len = bpf_htons(sizeof(ip) + payload_bytes);
	ip.saddr = key->source[1] >> 32;
	ip.daddr = key->destination[1] >> 32;
	ip.check = ~fold(bpf_csum_diff(NULL, 0, (__be32 *)&ip, sizeof(ip), 0));
	return store(skb, packet->ip_offset, &ip, sizeof(ip));
}

/*
 * Replaces all that follows the link header: an IP header from `packet`, then `bytes` bytes from
 * the window, whose checksum field is at `checksum_at`.
 */
__noinline int rewrite(frame_t *skb, const struct packet *packet, __u32 bytes, __u32 checksum_at)
{
	struct scratch *work = only_value(&scratch);
	__u64 last = bytes - 1;
	__be16 ppp_bytes;
	__u32 pseudo, sum;

	opaque(last);
	if (!work || !packet)
		return false;
	last %= DNS_MAX_ANSWER_BYTES;
	/* The mapped form adds only 0xffff to an IPv4 address, which is zero in this arithmetic. */
	pseudo = bpf_csum_diff(NULL, 0, (__be32 *)&packet->key, 32,
			       bpf_htons(packet->key.protocol) + bpf_htons(bytes));
	*(__u32 *)&work->window[last + 1] = 0;
	*(__u16 *)&work->window[checksum_at % 32] = 0xffff;
	sum = bpf_csum_diff(NULL, 0, (__be32 *)work->window, (last + 4) & ~3ULL, 0);
	ppp_bytes = bpf_htons(packet->transport_offset - packet->ip_offset + bytes + 2);
	checksum_at += packet->transport_offset;
	/*
	 * Added in two parts to a zero, the sum comes out right with or without checksum offload.
	 */
	return !bpf_skb_change_tail(skb, packet->transport_offset + bytes, 0) &&
	       (!packet->pppoe ||
		store(skb, packet->ip_offset - 4, &ppp_bytes, sizeof(ppp_bytes))) &&
	       write_ip_header(skb, packet, bytes) &&
	       store(skb, packet->transport_offset, work->window, last + 1) &&
	       !bpf_l4_csum_replace(skb, checksum_at, 0, pseudo, BPF_F_PSEUDO_HDR) &&
	       !bpf_l4_csum_replace(skb, checksum_at, 0, sum,
				    packet->key.protocol == IPPROTO_UDP ?
					    BPF_F_MARK_MANGLED_0 | BPF_F_MARK_ENFORCE :
					    0);
}

/* The window has the answer, after room for its UDP header. */
static __always_inline bool answer_datagram(frame_t *skb, struct scratch *work,
					    struct packet *packet, __u32 bytes)
{
	turn_round(&packet->key);
	*(struct udphdr *)work->window =
		(struct udphdr){ packet->key.source_port, packet->key.destination_port,
				 bpf_htons(bytes), 0 };
	return rewrite(skb, packet, bytes, __builtin_offsetof(struct udphdr, check));
}

/* The question stays. So does a bare EDNS record, or resolvers would take EDNS to be broken. */
static __always_inline bool make_name_error(frame_t *skb, struct scratch *work,
					    struct packet *packet)
{
	struct udphdr *udp = (struct udphdr *)work->window;
	struct dns_header *dns = (struct dns_header *)(udp + 1);
	__u64 bytes = work->stream.position + sizeof(*udp) + 4;
	struct dns_opt *opt;
	bool has_opt;

	if (packet->transport_offset + bytes > packet->end)
		return false;
	has_opt = packet->transport_offset + bytes + sizeof(*opt) <= packet->end;
	if (!frame_copy_some(skb, packet->transport_offset, udp,
			     bytes + (has_opt ? sizeof(*opt) : 0), DNS_MAX_ANSWER_BYTES - 1))
		return false;
	opt = (struct dns_opt *)&work->window[bytes % DNS_MAX_ANSWER_BYTES];
	has_opt = has_opt && dns->counts[3] && !opt->root && !opt->type[0] &&
		  opt->type[1] == DNS_TYPE_OPT;
	opt->options_length[0] = opt->options_length[1] = opt->settings[3] = 0;
	bytes += has_opt ? sizeof(*opt) : 0;
	dns->flags = (dns->flags & bpf_htons(DNS_RECURSION_DESIRED | DNS_CHECKING_DISABLED)) |
		     bpf_htons(DNS_RESPONSE | DNS_RECURSION_AVAILABLE | DNS_NAME_ERROR);
	dns->counts[0] = bpf_htons(1);
	dns->counts[1] = dns->counts[2] = 0;
	dns->counts[3] = has_opt ? bpf_htons(1) : 0;
	return answer_datagram(skb, work, packet, bytes);
}

static __always_inline bool make_quic_close(frame_t *skb, struct scratch *work,
					    struct packet *packet)
{
	const struct quic *quic = only_value(&quic_scratch);

	if (!quic || !quic->refusal_bytes ||
	    packet->payload_offset + quic->refusal_bytes > packet->end)
		return false;
#pragma unroll
	for (int at = 0; at < QUIC_MAX_CLOSE_BYTES; at += 8)
		*(__u64 *)&work->window[sizeof(struct udphdr) + at] = load_u64(&quic->packet[at]);
	return answer_datagram(skb, work, packet, sizeof(struct udphdr) + quic->refusal_bytes);
}

static __always_inline bool write_reset(frame_t *skb, struct scratch *work,
					const struct packet *packet, __be32 sequence,
					__be32 acknowledged)
{
	*(struct tcphdr *)work->window = (struct tcphdr){
		.source = packet->key.source_port,
		.dest = packet->key.destination_port,
		.seq = sequence,
		.ack_seq = acknowledged,
		.data_offset = sizeof(struct tcphdr) / 4 << 4,
		.flags = TCP_RST | TCP_ACK,
	};
	return rewrite(skb, packet, sizeof(struct tcphdr),
		       __builtin_offsetof(struct tcphdr, check));
}

/* The server gets a reset too, or it would hold the connection until it timed out. */
static __always_inline bool make_resets(frame_t *skb, struct scratch *work, struct packet *packet)
{
	__u32 next = packet->sequence + (packet->end - packet->payload_offset);
	struct tcphdr tcp;

	if (!frame_copy(skb, packet->transport_offset, &tcp, sizeof(tcp)))
		return false;
	if (!(tcp.flags & TCP_ACK))
		tcp.ack_seq = 0;
	else if (write_reset(skb, work, packet, tcp.seq, tcp.ack_seq))
		bpf_clone_redirect(skb, skb->ifindex, packet->key.egress ? 0 : BPF_F_INGRESS);
	turn_round(&packet->key);
	return write_reset(skb, work, packet, tcp.ack_seq, bpf_htonl(next));
}

static __always_inline bool make_refusal(frame_t *skb, struct scratch *work, struct packet *packet)
{
	if (packet->key.protocol == IPPROTO_TCP)
		return make_resets(skb, work, packet);
	return packet->is_quic ? make_quic_close(skb, work, packet) :
				 make_name_error(skb, work, packet);
}

/* Gives the verdict for a blocked packet: it goes back as an answer, or it is dropped. */
__noinline int refuse(frame_t *skb, struct packet *packet)
{
	struct counters *totals = only_value(&counters);
	struct scratch *work = only_value(&scratch);

	if (!work || !totals || !packet || !may_answer(skb, packet))
		return FRAME_DROP;
	if (!make_refusal(skb, work, packet) || !swap_link_addresses(skb))
		return FRAME_DROP;
	totals->refusals_sent++;
	return (int)bpf_redirect(skb->ifindex, packet->key.egress ? BPF_F_INGRESS : 0);
}
