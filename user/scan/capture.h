/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The packets of a capture file, as Ethernet frames that the kernel can test-run. */
#pragma once

#include "base/common.h"

/* An oversized packet comes as several frames with one number. Numbers count from 1. */
typedef int (*frame_fn)(void *context, uint64_t number, const uint8_t *frame, size_t length);

/* "-" is standard input. Returns 1 if the file ends in the middle of a packet. */
int capture_read(const char *path, frame_fn visit, void *context);
