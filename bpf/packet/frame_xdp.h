/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A frame at XDP. A program includes this or frame_skb.h first; the parsers work on either. */
#pragma once

#include "portable.h"

#define FRAME_PASS XDP_PASS
#define FRAME_DROP XDP_DROP

typedef struct xdp_md frame_t;

#define frame_is_egress(ctx) ((void)(ctx), false)
#define frame_is_judged_already() false
#define frame_set_mark(ctx, mark) ((void)0) /* there is nowhere to keep one yet */

static __always_inline bool frame_copy(frame_t *ctx, __u32 offset, void *to, __u32 size)
{
	return !bpf_xdp_load_bytes(ctx, offset, to, size);
}

static __always_inline __u64 frame_full_length(frame_t *ctx)
{
	return bpf_xdp_get_buff_len(ctx);
}
