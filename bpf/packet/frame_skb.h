/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A frame at TC. A program includes this or frame_xdp.h first; the parsers work on either. */
#pragma once

#include "common/generation.h"

#define FRAME_PASS TC_ACT_UNSPEC /* lets the hook's other programs run */
#define FRAME_DROP TC_ACT_SHOT

typedef struct __sk_buff frame_t;

static __always_inline bool frame_is_egress(const frame_t *ctx)
{
	return ctx->cb[CB_EGRESS];
}

/* Whether an incoming frame has met the address policy at XDP. */
static __always_inline bool frame_is_judged_already(void)
{
	return settings.has_xdp;
}

static __always_inline void frame_set_mark(frame_t *ctx, __u32 mark)
{
	if (mark)
		ctx->mark = mark;
}

static __always_inline bool frame_copy(frame_t *ctx, __u32 offset, void *to, __u32 size)
{
	return !bpf_skb_load_bytes(ctx, offset, to, size);
}

static __always_inline __u64 frame_full_length(frame_t *ctx)
{
	return ctx->len;
}

/* For a size from 1 to `mask` + 1. Linux 6.1 learns no lower bound from a comparison with zero. */
static __always_inline bool frame_copy_some(frame_t *ctx, __u32 offset, void *to, __u64 size,
					    __u32 mask)
{
	size--;
	opaque(size);
	return frame_copy(ctx, offset, to, (size & mask) + 1);
}
