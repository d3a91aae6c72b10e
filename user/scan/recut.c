// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "scan/recut.h"

#include <arpa/inet.h>
#include <net/ethernet.h>

#define MAX_FRAME_BYTES 3400
#define MAX_HEADER_BYTES 256
#define TCP_MIN_HEADER_BYTES 20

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

/* The frame is oversized, so all the bytes that this reads exist. */
static bool find_tcp(const uint8_t *frame, struct layout *layout)
{
	size_t ip = ETH_HLEN;
	uint8_t next = IPPROTO_NONE;
	uint16_t type = read_u16(frame + ip - 2);

	for (; ip < MAX_HEADER_BYTES &&
	       (type == ETH_P_8021Q || type == ETH_P_8021AD || type == ETH_P_QINQ1);
	     ip += 4)
		type = read_u16(frame + ip + 2);
	if (type == ETH_P_PPP_SES)
		ip += 8;
	else if (type != ETH_P_IP && type != ETH_P_IPV6)
		return false;
	if (frame[ip] >> 4 == 4 && !(read_u16(frame + ip + 6) & 0x3fff)) {
		*layout = (struct layout){ ip + 2, ip, .tcp = ip + (frame[ip] & 15) * 4UL };
		next = frame[ip + 9];
	} else if (frame[ip] >> 4 == 6) {
		*layout = (struct layout){ ip + 4, ip + 40, .tcp = ip + 40 };
		for (next = frame[ip + 6];
		     layout->tcp < MAX_HEADER_BYTES && is_plain_extension(next);
		     layout->tcp += 8 + frame[layout->tcp + 1] * 8UL)
			next = frame[layout->tcp];
	}
	if (next != IPPROTO_TCP)
		return false;
	layout->payload =
		layout->tcp + MAX((frame[layout->tcp + 12] >> 4) * 4, TCP_MIN_HEADER_BYTES);
	return true;
}

int recut(const uint8_t *frame, size_t length, uint64_t number, frame_fn visit, void *context)
{
	uint8_t segment[MAX_FRAME_BYTES];
	struct layout layout;
	uint32_t sequence;
	int error = 0;

	if (length <= MAX_FRAME_BYTES || !find_tcp(frame, &layout))
		return visit(context, number, frame, MIN(length, MAX_FRAME_BYTES));
	memcpy(segment, frame, layout.payload);
	memcpy(&sequence, frame + layout.tcp + 4, sizeof(sequence));
	for (size_t at = layout.payload, bytes; at < length && !error; at += bytes) {
		bytes = MIN(length - at, MAX_FRAME_BYTES - layout.payload);
		memcpy(segment + layout.payload, frame + at, bytes);
		memcpy(segment + layout.length_at,
		       &(uint16_t){ htons(layout.payload + bytes - layout.length_from) }, 2);
		memcpy(segment + layout.tcp + 4,
		       &(uint32_t){ htonl(ntohl(sequence) + at - layout.payload) }, 4);
		error = visit(context, number, segment, layout.payload + bytes);
	}
	return error;
}
