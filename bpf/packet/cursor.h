/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reading a frame whose bytes may lie in several buffers. */
#pragma once

#include "portable.h"

struct cursor {
	frame_t *ctx;
	__u32 offset;
	bool in_pppoe;
};

static __always_inline const void *frame_start(const frame_t *ctx)
{
	return (const void *)(long)ctx->data;
}

/* The end of the first buffer, which is all that a program can read in place. */
static __always_inline const void *frame_first_end(const frame_t *ctx)
{
	return (const void *)(long)ctx->data_end;
}

static __always_inline __u64 frame_first_length(const frame_t *ctx)
{
	return frame_first_end(ctx) - frame_start(ctx);
}

/* Avoids the helper call unless the IP header says that the packet ends in a later buffer. */
static __always_inline __u64 frame_length(frame_t *ctx, __u64 packet_end)
{
	__u64 first_buffer = frame_first_length(ctx);

	return likely(packet_end <= first_buffer) ? first_buffer : frame_full_length(ctx);
}

/* The next `size` bytes: in place if the first buffer has them, else copied to `spare`. */
static __always_inline const void *cursor_take(struct cursor *cur, void *spare, __u32 size)
{
	const void *start = frame_start(cur->ctx) + cur->offset;
	__u32 offset = cur->offset;

	cur->offset += size;
	if (likely(start + size <= frame_first_end(cur->ctx)))
		return start;
	return frame_copy(cur->ctx, offset, spare, size) ? spare : NULL;
}

/* The same at any offset, of which the verifier need know nothing. */
static __always_inline const void *frame_peek(frame_t *ctx, __u32 offset, void *spare, __u32 size)
{
	struct cursor cur = { ctx, offset & 0x7fff, false };

	if (unlikely(offset != cur.offset))
		return frame_copy(ctx, offset, spare, size) ? spare : NULL;
	return cursor_take(&cur, spare, size);
}
