/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The name in a DNS query's question. */
#pragma once

#include "names/stream.h"

#define DNS_PORT 53
#define DNS_HEADER_BYTES 12
#define DNS_RESPONSE 0x8000
#define DNS_OPCODE 0x7800

static __always_inline enum step dns_start_message(struct stream *stream, __u32 length)
{
	stream->kind = MATCH_DNS;
	stream->limit = stream->position + length;
	/* Identifier, flags and the number of questions. */
	stream_expect(stream, DNS_HEADER, 0, 6);
	return length < DNS_HEADER_BYTES ? STEP_FOREIGN : STEP_ON;
}

/* Over TCP, each message has its length in front. */
static __always_inline enum step dns_next_message(struct stream *stream)
{
	return stream_expect(stream, DNS_LENGTH, stream->limit - stream->position, 2);
}

/* A label is copied together with the length of the next, which then becomes a dot. */
static __always_inline enum step dns_end_label(struct scratch *work)
{
	struct stream *stream = &work->stream;
	__u8 *last = &work->text.name[(stream->name_length - 1) & NAME_MASK];
	__u32 next = *last;

	if (stream->name_length == 1)
		stream->name_length = 0;
	if (!next) {
		*last = '.';
		dns_next_message(stream);
		return STEP_NAME;
	}
	if (next > LABEL_MAX_BYTES || stream->name_length + next >= NAME_MASK ||
	    next >= stream->limit - stream->position)
		return STEP_UNREADABLE;
	*last = '.';
	stream->copy = next + 1;
	return STEP_ON;
}

static __always_inline enum step dns_advance(struct scratch *work)
{
	struct stream *stream = &work->stream;

	if (stream->state == DNS_LENGTH)
		return dns_start_message(stream, stream->value);
	if (stream->state == DNS_LABEL)
		return dns_end_label(work);
	if ((stream->value >> 16) & (DNS_RESPONSE | DNS_OPCODE) || !(__u16)stream->value ||
	    stream->limit - stream->position == DNS_HEADER_BYTES - 6)
		return dns_next_message(stream);
	stream->name_length = 0;
	stream->copy = 1;
	return stream_expect(stream, DNS_LABEL, DNS_HEADER_BYTES - 6, 0);
}
