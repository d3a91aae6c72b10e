/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The server name in a ClientHello, whether TLS records or QUIC frames carry it. */
#pragma once

#include "names/stream.h"

#define TLS_CIPHER_CHANGE_RECORD 0x140303000101ULL /* may precede a second hello */
#define TLS_HANDSHAKE 22
#define TLS_MAJOR_VERSION 3
#define TLS_RECORD_HEADER_BYTES 5
#define TLS_MAX_RECORD_BYTES 16384
#define TLS_CLIENT_HELLO 1
#define TLS_RANDOM_BYTES 32
#define TLS_MAX_SESSION_BYTES 32
#define TLS_SERVER_NAME 0

static __always_inline void hello_start(struct stream *stream, enum match_kind kind)
{
	stream->kind = kind;
	stream->position = 0;
	/* Type, length and version. */
	stream_expect(stream, HELLO_HEADER, 0, 6);
}

static __always_inline void tls_start(struct stream *stream)
{
	stream->in_records = true;
	stream->record_left = stream->record_header_left = 0;
	hello_start(stream, MATCH_TLS);
}

/* Until the hello's header has been read, this may be any other protocol. */
static __always_inline enum step hello_failed(const struct stream *stream)
{
	return stream->state == HELLO_HEADER ? STEP_FOREIGN : STEP_UNREADABLE;
}

static __always_inline enum step tls_record_byte(struct stream *stream, __u8 byte)
{
	__u32 left = stream->record_header_left ?: TLS_RECORD_HEADER_BYTES;

	if ((left == 5 && byte != TLS_HANDSHAKE) || (left == 4 && byte != TLS_MAJOR_VERSION))
		return hello_failed(stream);
	stream->record_header = stream->record_header << 8 | byte;
	stream->record_header_left = --left;
	if (left)
		return STEP_ON;
	stream->record_left = stream->record_header;
	return stream->record_left - 1 < TLS_MAX_RECORD_BYTES ? STEP_ON : hello_failed(stream);
}

/* The extensions are optional, and may end without a name. */
static __always_inline enum step hello_expect(struct stream *stream, enum stream_state state,
					      __u64 skip, __u8 want)
{
	if (stream->position + skip + want > stream->limit)
		return stream->position + skip == stream->limit ? STEP_DONE : STEP_UNREADABLE;
	return stream_expect(stream, state, skip, want);
}

/* The field that `state` names has just been read. */
static __always_inline enum step hello_advance(struct stream *stream)
{
	__u64 value = stream->value;
	__u16 last_two = value;

	switch (stream->state) {
	case TLS_CIPHER_CHANGE:
		return value == TLS_CIPHER_CHANGE_RECORD ? stream_expect(stream, AT_START, 0, 0) :
							   STEP_FOREIGN;
	case HELLO_HEADER:
		if (value >> 32 != TLS_CLIENT_HELLO << 8 || last_two >> 8 != TLS_MAJOR_VERSION)
			return STEP_FOREIGN;
		stream->limit = 4 + (__u16)(value >> 16);
		return hello_expect(stream, HELLO_SESSION, TLS_RANDOM_BYTES, 1);
	case HELLO_SESSION:
		return value > TLS_MAX_SESSION_BYTES ?
			       STEP_UNREADABLE :
			       hello_expect(stream, HELLO_CIPHERS, value, 2);
	case HELLO_CIPHERS:
		return hello_expect(stream, HELLO_COMPRESSION, value, 1);
	case HELLO_COMPRESSION:
		return hello_expect(stream, HELLO_EXTENSIONS, value, 2);
	case HELLO_EXTENSIONS:
		return hello_expect(stream, HELLO_EXTENSION, 0, 4);
	case HELLO_EXTENSION:
		/* The list's length, then the first name's type and length. */
		if (value >> 16 == TLS_SERVER_NAME && last_two)
			return hello_expect(stream, HELLO_NAME_HEADER, 2, 3);
		return hello_expect(stream, HELLO_EXTENSION, last_two, 4);
	case HELLO_NAME_HEADER:
		if (!value || value > NAME_MASK)
			return STEP_UNREADABLE;
		stream->name_length = 0;
		stream->copy = value;
		return stream_expect(stream, HELLO_NAME, 0, 0);
	default:
		return STEP_LAST_NAME;
	}
}
