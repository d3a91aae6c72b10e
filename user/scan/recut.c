// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "scan/recut.h"

#include <arpa/inet.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <stddef.h>

#define MAX_FRAME_BYTES 3400
#define MAX_HEADER_BYTES 256
#define VLAN_TAG_BYTES 4
#define PPPOE_HEADER_BYTES 8
#define TCP_DATA_OFFSET_AT 12

struct layout {
	size_t length_at;   /* the IP header's length field */
	size_t length_from; /* where the bytes that it counts start */
	size_t tcp;
	size_t payload;
};

static uint16_t read_u16(const uint8_t *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

static bool is_plain_extension(uint8_t next)
{
	return next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_DSTOPTS;
}

static bool is_vlan(uint16_t type)
{
	return type == ETH_P_8021Q || type == ETH_P_8021AD || type == ETH_P_QINQ1;
}

/* Where the IP header starts, or 0 if there is none. */
static size_t find_ip(const uint8_t *frame)
{
	size_t ip = ETH_HLEN;
	uint16_t type = read_u16(frame + ip - sizeof(type));

	while (ip < MAX_HEADER_BYTES && is_vlan(type)) {
		ip += VLAN_TAG_BYTES;
		type = read_u16(frame + ip - sizeof(type));
	}
	if (type == ETH_P_PPP_SES)
		return ip + PPPOE_HEADER_BYTES;
	return type == ETH_P_IP || type == ETH_P_IPV6 ? ip : 0;
}

static bool find_tcp_v4(const uint8_t *frame, size_t ip, struct layout *layout)
{
	struct iphdr header;

	memcpy(&header, frame + ip, sizeof(header));
	layout->length_at = ip + offsetof(struct iphdr, tot_len);
	layout->length_from = ip;
	layout->tcp = ip + header.ihl * 4UL;
	return header.protocol == IPPROTO_TCP && !(ntohs(header.frag_off) & (IP_MF | IP_OFFMASK));
}

static bool find_tcp_v6(const uint8_t *frame, size_t ip, struct layout *layout)
{
	uint8_t next = frame[ip + offsetof(struct ip6_hdr, ip6_nxt)];
	size_t at = ip + sizeof(struct ip6_hdr);

	layout->length_at = ip + offsetof(struct ip6_hdr, ip6_plen);
	layout->length_from = at;
	while (at < MAX_HEADER_BYTES && is_plain_extension(next)) {
		const struct ip6_ext *extension = (const struct ip6_ext *)(frame + at);

		next = extension->ip6e_nxt;
		at += (extension->ip6e_len + 1) * 8UL;
	}
	layout->tcp = at;
	return next == IPPROTO_TCP;
}

/* The frame is oversized, so all the bytes that this reads exist. */
static bool find_tcp(const uint8_t *frame, struct layout *layout)
{
	size_t ip = find_ip(frame), header_bytes;
	int version = ip ? frame[ip] >> 4 : 0;

	if (!(version == 4 && find_tcp_v4(frame, ip, layout)) &&
	    !(version == 6 && find_tcp_v6(frame, ip, layout)))
		return false;
	header_bytes = (frame[layout->tcp + TCP_DATA_OFFSET_AT] >> 4) * 4UL;
	layout->payload = layout->tcp + MAX(header_bytes, sizeof(struct tcphdr));
	return true;
}

/* Makes the frame's headers fit the `bytes` of its payload that start at `offset`. */
static void set_headers(uint8_t *segment, const uint8_t *frame, const struct layout *layout,
			size_t offset, size_t bytes)
{
	size_t sequence_at = layout->tcp + offsetof(struct tcphdr, seq);
	uint16_t length = htons(layout->payload + bytes - layout->length_from);
	uint32_t sequence;

	memcpy(&sequence, frame + sequence_at, sizeof(sequence));
	sequence = htonl(ntohl(sequence) + offset);
	memcpy(segment, frame, layout->payload);
	memcpy(segment + layout->length_at, &length, sizeof(length));
	memcpy(segment + sequence_at, &sequence, sizeof(sequence));
}

int recut(const uint8_t *frame, size_t length, uint64_t number, frame_fn visit, void *context)
{
	uint8_t segment[MAX_FRAME_BYTES];
	struct layout layout;
	int error = 0;

	if (length <= MAX_FRAME_BYTES || !find_tcp(frame, &layout))
		return visit(context, number, frame, MIN(length, MAX_FRAME_BYTES));
	for (size_t at = layout.payload, bytes; at < length && !error; at += bytes) {
		bytes = MIN(length - at, MAX_FRAME_BYTES - layout.payload);
		memcpy(segment + layout.payload, frame + at, bytes);
		set_headers(segment, frame, &layout, at - layout.payload, bytes);
		error = visit(context, number, segment, layout.payload + bytes);
	}
	return error;
}
