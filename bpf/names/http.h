/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The host and target of each HTTP/1 request. `value` holds a hash of the current word, and
 * `want` its length.
 */
#pragma once

#include "names/stream.h"

#define HTTP_MAX_WORD 24
#define HTTP_MAX_BODY_BYTES (1ULL << 56)

static __always_inline __u64 word_with(__u64 word, __u32 letter)
{
	return word * 0x100000001b3ULL + letter;
}

/* Of a literal, which the compiler turns into a number. */
static __always_inline __u64 word_of(const char *text)
{
	__u64 word = 0;

#pragma unroll
	for (int at = 0; at < HTTP_MAX_WORD && text[at]; at++)
		word = word_with(word, text[at]);
	return word;
}

static __always_inline enum step http_go(struct stream *stream, enum stream_state state)
{
	return stream_expect(stream, state, 0, 0);
}

static __always_inline void http_start(struct stream *stream)
{
	stream->kind = MATCH_HTTP;
	stream->name_length = stream->target_length = 0;
	stream->is_absolute = stream->in_port = stream->is_chunked = false;
	stream->body_bytes = 0;
	http_go(stream, HTTP_METHOD);
}

static __always_inline void http_add_letter(struct stream *stream, __u32 byte)
{
	stream->value = word_with(stream->value, ascii_lower(byte));
	stream->want++;
}

static __always_inline bool is_letter(__u32 byte)
{
	return (byte | 32) - 'a' < 26;
}

/* Leaves the port out. A colon between brackets is part of an IPv6 address. */
static __always_inline void http_add_to_host(struct scratch *work, __u32 byte)
{
	struct stream *stream = &work->stream;
	__u8 *name = work->text.name;

	if (byte == ':' && (name[0] != '[' || name[(stream->name_length - 1) & NAME_MASK] == ']'))
		stream->in_port = true;
	if (byte == '.' &&
	    (!stream->name_length || name[(stream->name_length - 1) & NAME_MASK] == '.'))
		return;
	if (!stream->in_port && stream->name_length < NAME_MASK)
		name[stream->name_length++ & NAME_MASK] = byte;
}

static __always_inline enum step http_method(struct stream *stream, __u32 byte)
{
	if (byte == ' ') {
		stream->is_connect = stream->value == word_of("connect");
		return http_go(stream, HTTP_TARGET);
	}
	if (stream->want >= HTTP_MAX_WORD || !(is_letter(byte) || byte == '-' || byte == '_'))
		return STEP_FOREIGN;
	http_add_letter(stream, byte);
	return STEP_ON;
}

/* One more than fits says that the target was longer. */
static __always_inline enum step http_path(struct scratch *work, __u32 byte)
{
	struct stream *stream = &work->stream;

	if (stream->target_length <= TARGET_MAX_BYTES)
		work->text.target[stream->target_length++ & TARGET_MASK] = byte;
	return http_go(stream, HTTP_PATH);
}

/* The start of "http://user@host:80/path", or all of CONNECT's "host:443". */
static __always_inline enum step http_authority(struct scratch *work, __u32 byte)
{
	struct stream *stream = &work->stream;

	if (byte == '/' && (__u8)stream->value == ':' && !stream->is_absolute)
		return http_go(stream, HTTP_SECOND_SLASH);
	if (byte == '/' || byte == '?' || byte == '#')
		return http_path(work, byte);
	stream->state = HTTP_AUTHORITY;
	stream->value = byte;
	if (byte == '@')
		stream->name_length = stream->in_port = 0;
	else
		http_add_to_host(work, byte);
	return STEP_ON;
}

static __always_inline enum step http_target(struct scratch *work, __u32 byte)
{
	struct stream *stream = &work->stream;

	if (byte == ' ')
		return stream->state == HTTP_TARGET ? STEP_ON : http_go(stream, HTTP_VERSION);
	if (byte == '\r' || byte == '\n' || (byte < ' ' && stream->state != HTTP_PATH))
		return STEP_FOREIGN;
	if (stream->state == HTTP_PATH)
		return http_path(work, byte);
	if (stream->state != HTTP_SECOND_SLASH)
		return http_authority(work, byte);
	stream->is_absolute = byte == '/';
	stream->name_length = stream->in_port = 0;
	return http_go(stream, HTTP_AUTHORITY);
}

/* Where the target names the host, servers ignore the Host header. */
static __always_inline enum step http_version(struct stream *stream, __u32 byte)
{
	/* Proxies put up with more words after CONNECT's target. */
	if (byte == ' ' && (!stream->want || stream->is_connect))
		return http_go(stream, HTTP_VERSION);
	http_add_letter(stream, byte);
	if (stream->want < 7)
		return byte > ' ' ? STEP_ON : STEP_FOREIGN;
	if (stream->value != word_of("http/1."))
		return STEP_FOREIGN;
	http_go(stream, HTTP_LINE_REST);
	stream->is_absolute = stream->name_length && (stream->is_absolute || stream->is_connect);
	if (stream->is_absolute)
		return STEP_NAME;
	stream->name_length = 0;
	return STEP_ON;
}

static __always_inline enum step http_field_name(struct stream *stream, __u32 byte)
{
	if (byte == '\n')
		return http_go(stream, HTTP_LINE_START);
	if (byte != ':' && stream->want < HTTP_MAX_WORD) {
		http_add_letter(stream, byte);
		stream->state = HTTP_FIELD_NAME;
		return STEP_ON;
	}
	/* A request's last transfer coding is always "chunked". */
	if (byte == ':' && stream->value == word_of("transfer-encoding"))
		stream->is_chunked = true;
	if (byte == ':' && stream->value == word_of("content-length"))
		return http_go(stream, HTTP_CONTENT_LENGTH);
	if (byte != ':' || stream->value != word_of("host") || stream->is_absolute)
		return http_go(stream, HTTP_LINE_REST);
	stream->name_length = stream->in_port = 0;
	return http_go(stream, HTTP_HOST);
}

static __always_inline enum step http_line_start(struct stream *stream, __u32 byte)
{
	if (byte == '\r')
		return STEP_ON;
	if (byte == '\n') {
		stream->target_length = 0;
		if (stream->is_chunked)
			return http_go(stream, HTTP_CHUNK_SIZE);
		return stream_expect(stream, AT_START, stream->body_bytes, 0);
	}
	if ((byte | 32) == 'h' || (byte | 32) == 'c' || (byte | 32) == 't')
		return http_field_name(stream, byte);
	return http_go(stream, HTTP_LINE_REST);
}

static __always_inline enum step http_field_value(struct scratch *work, __u32 byte)
{
	struct stream *stream = &work->stream;
	bool is_host = stream->state == HTTP_HOST;

	if (byte == '\r' || byte == '\n') {
		if (!is_host)
			stream->body_bytes = stream->value;
		http_go(stream, byte == '\n' ? HTTP_LINE_START : HTTP_LINE_REST);
		return is_host ? STEP_NAME : STEP_ON;
	}
	if (byte <= ' ')
		return STEP_ON;
	if (is_host)
		http_add_to_host(work, byte);
	else if (byte - '0' < 10 && stream->value < HTTP_MAX_BODY_BYTES)
		stream->value = stream->value * 10 + (byte - '0');
	else
		return http_go(stream, HTTP_LINE_REST);
	return STEP_ON;
}

/* `want` says whether a digit has come. The last chunk is followed by trailers. */
static __always_inline enum step http_chunk_size(struct stream *stream, __u32 byte)
{
	__u32 digit = hex_value(ascii_lower(byte));

	if (stream->state == HTTP_CHUNK_SIZE && digit < 16 && stream->value < HTTP_MAX_BODY_BYTES) {
		stream->value = stream->value * 16 + digit;
		stream->want = true;
		return STEP_ON;
	}
	if (!stream->want)
		return STEP_FOREIGN;
	stream->state = HTTP_CHUNK_EXTENSION;
	if (byte != '\n')
		return STEP_ON;
	if (stream->value)
		return stream_expect(stream, HTTP_CHUNK_SIZE, stream->value + 2, 0);
	stream->is_chunked = false;
	stream->is_absolute = true;
	stream->body_bytes = 0;
	return http_go(stream, HTTP_LINE_START);
}

/* Most of a request is header lines that do not matter: these go by eight bytes at a time. */
static __always_inline enum step http_line_rest(struct scratch *work, __u32 room)
{
	const __u8 *here = window_here(work);
	__u64 newlines = 0, bytes = 0;

	for (; bytes < COPY_BYTES && !newlines; bytes += 8) {
		newlines = load_u64(here + bytes) ^ EVERY_BYTE('\n');
		newlines = (newlines - EVERY_BYTE(1)) & ~newlines & EVERY_BYTE(0x80);
	}
	if (newlines)
		bytes += bytes_through_lowest_bit(newlines) - 8;
	if (newlines && bytes <= room)
		work->stream.state = HTTP_LINE_START;
	stream_consume(work, min(bytes, room));
	return STEP_ON;
}

static __always_inline enum step http_step(struct scratch *work, __u32 room)
{
	struct stream *stream = &work->stream;
	__u32 byte = *window_here(work), state = stream->state;

	if (state == HTTP_LINE_REST)
		return http_line_rest(work, room);
	stream_consume(work, 1);
	if (state == HTTP_METHOD)
		return http_method(stream, byte);
	if (state <= HTTP_PATH)
		return http_target(work, byte);
	if (state == HTTP_VERSION)
		return http_version(stream, byte);
	if (state >= HTTP_CHUNK_SIZE)
		return http_chunk_size(stream, byte);
	if (state == HTTP_LINE_START)
		return http_line_start(stream, byte);
	return state == HTTP_FIELD_NAME ? http_field_name(stream, byte) :
					  http_field_value(work, byte);
}
