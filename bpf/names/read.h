/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Feeding a packet's payload to the readers. */
#pragma once

#include "names/dns.h"
#include "names/judge.h"
#include "names/tls.h"
#include "packet/packet.h"

#define WINDOW_LOAD_BYTES 512
#define STEPS_A_TURN 6
#define MAX_TURNS (1 << 17)

static __always_inline enum step sniff(struct scratch *work)
{
	__u32 byte = *window_here(work);

	if (byte == TLS_HANDSHAKE)
		tls_start(&work->stream);
	else if (byte == TLS_CIPHER_CHANGE_RECORD >> 40)
		stream_expect(&work->stream, TLS_CIPHER_CHANGE, 0, 6);
	else if (is_letter(byte))
		http_start(&work->stream);
	else if (byte == '\r' || byte == '\n')
		stream_consume(work, 1); /* some clients add one after a body */
	else
		return STEP_FOREIGN;
	return STEP_ON;
}

/* Rules out most of the middle of a stream before any reader is set up. */
static __always_inline bool may_start_message(const __u8 *bytes)
{
	__u32 first = bytes[0], second = bytes[1];

	if (is_letter(first))
		return is_letter(second) || second == ' ' || second == '-' || second == '_';
	return ((first == TLS_HANDSHAKE || first == TLS_CIPHER_CHANGE_RECORD >> 40) &&
		second == TLS_MAJOR_VERSION) ||
	       first == '\r' || first == '\n';
}

/* Whether the field is complete. It copies more than it needs; both buffers have the slack. */
static __always_inline bool copy_to_name(struct scratch *work, __u32 room)
{
	struct stream *stream = &work->stream;
	__u8 *to = &work->text.name[stream->name_length & NAME_MASK];
	__u32 bytes = min(min(room, stream->copy), COPY_BYTES);
	const __u8 *from = window_here(work);

#pragma unroll
	for (__u32 at = 0; at < COPY_BYTES; at += 8)
		*(__u64 *)(to + at) = load_u64(from + at);
	stream->name_length += bytes;
	stream_consume(work, bytes);
	return !(stream->copy -= bytes);
}

static __always_inline bool read_number(struct scratch *work, __u32 room)
{
	struct stream *stream = &work->stream;
	__u32 bytes = min(room, stream->want);

	stream->value =
		stream->value << (bytes * 8 % 64) |
		shift_right_mod64(bpf_be64_to_cpu(load_u64(window_here(work))), 64 - bytes * 8);
	stream_consume(work, bytes);
	return !(stream->want -= bytes);
}

static __always_inline __u32 stream_room(const struct scratch *work, __u32 end)
{
	__u32 room = end - work->offset;

	return work->stream.in_records ? min(room, work->stream.record_left) : room;
}

/* At least one byte is at hand. */
static __always_inline enum step stream_step(struct scratch *work)
{
	struct stream *stream = &work->stream;
	bool in_record_header = stream->in_records && !stream->record_left;
	__u32 room;

	if (stream->skip && !in_record_header) {
		room = min(stream_room(work, work->end), stream->skip);
		stream->skip -= room;
		stream_consume(work, room);
		return STEP_ON;
	}
	if (work->offset >= work->window_end)
		return STEP_REFILL;
	if (in_record_header) {
		__u8 byte = *window_here(work);

		work->offset++;
		return tls_record_byte(stream, byte);
	}
	room = stream_room(work, work->window_end);
	if (stream->state >= HTTP_METHOD)
		return http_step(work, room);
	if (stream->state == AT_START)
		return sniff(work);
	if (stream->copy ? !copy_to_name(work, room) : !read_number(work, room))
		return STEP_ON;
	return stream->state >= DNS_LENGTH ? dns_advance(work) : hello_advance(stream);
}

/* Most of a large packet is not in its first buffer, so even the start is copied. */
static __always_inline bool refill(frame_t *skb, struct scratch *work)
{
	__u64 bytes = min(work->end - work->offset, WINDOW_LOAD_BYTES);

	work->window_start = work->offset;
	work->window_end = work->offset + bytes;
	return frame_copy_some(skb, work->offset, work->window, bytes, WINDOW_LOAD_BYTES - 1);
}

struct reading {
	frame_t *skb;
};

static long read_turn(__u32 index __attribute__((unused)), const struct reading *reading)
{
	struct scratch *work = only_value(&scratch);
	enum step step = STEP_ON;

	if (!work)
		return 1;
	for (int steps = 0; steps < STEPS_A_TURN && step == STEP_ON; steps++) {
		if (work->offset >= work->end)
			return 1;
		step = stream_step(work);
	}
	if (step == STEP_REFILL)
		step = refill(reading->skb, work) ? STEP_ON : STEP_UNREADABLE;
	else if (step == STEP_NAME || step == STEP_LAST_NAME)
		step = judge_name(reading->skb) ? STEP_BLOCKED :
		       step == STEP_NAME	? STEP_ON :
						  STEP_DONE;
	work->outcome = step;
	return step != STEP_ON;
}

static __always_inline void note_flow(struct scratch *work, const struct packet *packet)
{
	work->event.head.flow = packet->key;
	work->event.head.ipv6 = packet->ipv6;
}

/* Reads the bytes that `work` has at hand. STEP_ON means that the reader wants more. */
__noinline int read_on(frame_t *skb)
{
	struct scratch *work = only_value(&scratch);
	struct reading reading = { skb };

	if (!work)
		return STEP_UNREADABLE;
	work->outcome = STEP_ON;
	bpf_loop(MAX_TURNS, read_turn, &reading, 0);
	return work->outcome;
}

static __always_inline enum step read_payload(frame_t *skb, struct scratch *work, __u32 offset,
					      __u32 end)
{
	work->offset = work->window_start = work->window_end = offset;
	work->end = end;
	if (!work->stream.skip && offset < end && !refill(skb, work))
		return STEP_UNREADABLE;
	return read_on(skb);
}
