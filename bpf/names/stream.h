/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The state of reading a name out of a byte stream. Every reader is a state machine that can stop
 * after any byte, so it does not matter where segments are cut.
 *
 * All of it lives in a per-CPU map. The verifier does not follow values there, which keeps its work
 * small, and is why each index is masked.
 */
#pragma once

#include "common/generation.h"
#include "names.h"

#define WINDOW_MASK 4095
#define NAME_MASK 255
#define TARGET_MAX_BYTES 2560
#define TARGET_MASK 4095
#define COPY_BYTES 64
#define HELD_BYTES 4864

enum stream_state {
	AT_START, /* of a TLS record or an HTTP request */
	TLS_CIPHER_CHANGE,
	HELLO_HEADER,
	HELLO_SESSION,
	HELLO_CIPHERS,
	HELLO_COMPRESSION,
	HELLO_EXTENSIONS,
	HELLO_EXTENSION,
	HELLO_NAME_HEADER,
	HELLO_NAME,
	DNS_LENGTH,
	DNS_HEADER,
	DNS_LABEL,
	HTTP_METHOD,
	HTTP_TARGET,
	HTTP_AUTHORITY,
	HTTP_SECOND_SLASH,
	HTTP_PATH,
	HTTP_VERSION,
	HTTP_LINE_START,
	HTTP_FIELD_NAME,
	HTTP_HOST,
	HTTP_CONTENT_LENGTH,
	HTTP_LINE_REST,
	HTTP_CHUNK_SIZE,
	HTTP_CHUNK_EXTENSION,
	/* Not a reader's: the name is known, or the flow stands for a packet's fragments. */
	FLOW_BLOCKED,
	FLOW_JUDGED,
	FLOW_FRAGMENTS,
};

enum step {
	STEP_ON,
	STEP_NAME, /* the name is complete; judge it and go on */
	STEP_LAST_NAME,
	STEP_REFILL,
	/* The rest end the reading. */
	STEP_DONE,
	STEP_FOREIGN, /* this is some other protocol */
	STEP_UNREADABLE,
	STEP_BLOCKED,
};

/* What is kept between segments. A reader asks for `skip` bytes, then `copy` or `want` bytes. */
struct stream {
	__u64 value; /* the wanted bytes, big-endian */
	__u64 skip;
	__u64 body_bytes;
	__u32 first_sequence; /* every byte from here to the next one has been dealt with */
	__u32 next_sequence;
	__u32 position; /* bytes read or skipped, less TLS record headers */
	__u32 limit;	/* the position at which the message ends */
	__u32 record_left;
	__u16 name_length;
	__u16 target_length;
	__u16 record_header;
	__u8 record_header_left;
	__u8 state;
	__u8 want;
	__u8 copy; /* into the name */
	__u8 kind; /* enum match_kind */
	__u8 in_records;
	__u8 is_connect;
	__u8 is_absolute;
	__u8 is_chunked;
	__u8 in_port;
	__u8 slot; /* of the list that blocked the flow */
};

/* Kept between segments only while it has something in it. */
struct stream_text {
	__u8 name[NAME_MASK + 1 + COPY_BYTES];
	__u8 target[TARGET_MASK + 1]; /* as written, after the first slash */
	__u8 padding[HELD_BYTES - (NAME_MASK + 1 + COPY_BYTES) - (TARGET_MASK + 1)];
};

/* A hello that QUIC delivers in pieces, with a bit for each byte that has come. */
struct hello {
	__u8 bytes[WINDOW_MASK + 1 + 4 * COPY_BYTES];
	__u64 present[(WINDOW_MASK + 1) / 64];
};

_Static_assert(sizeof(struct hello) == HELD_BYTES, "one table holds either");

struct scratch {
	struct stream stream;
	/* The bytes at hand run from `offset` to `end`; the window has those up to `window_end`. */
	__u32 offset;
	__u32 end;
	__u32 window_start;
	__u32 window_end;
	__u32 outcome; /* enum step */
	__u32 path_at;
	struct name_search search;
	__u32 padding;
	struct stream_text text;
	union {
		__u8 window[WINDOW_MASK + 1 + COPY_BYTES];
		struct hello hello;
	};
	struct name_event event;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct scratch));
} scratch SEC(".maps");

static __always_inline __u64 min(__u64 one, __u64 other)
{
	return one < other ? one : other;
}

/* From 1 to 8. The word is not zero. */
static __always_inline __u64 bytes_through_lowest_bit(__u64 word)
{
	return (((word ^ (word - 1)) & EVERY_BYTE(1)) * EVERY_BYTE(1)) >> 56;
}

static __always_inline const __u8 *window_here(const struct scratch *work)
{
	return &work->window[(work->offset - work->window_start) & WINDOW_MASK];
}

static __always_inline void stream_consume(struct scratch *work, __u32 bytes)
{
	work->offset += bytes;
	work->stream.position += bytes;
	work->stream.record_left -= bytes;
}

static __always_inline enum step stream_expect(struct stream *stream, enum stream_state state,
					       __u64 skip, __u8 want)
{
	stream->state = state;
	stream->skip = skip;
	stream->want = want;
	stream->value = 0;
	return STEP_ON;
}
