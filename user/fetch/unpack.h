/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Unpacking gzip, xz, zstd, bzip2, zip and tar. Other bytes go through as they are. */
#pragma once

#include "fetch/input.h"

/* Gets each block of each member, then an empty block at the member's end. False stops it. */
typedef bool (*block_fn)(void *context, const char *block, size_t bytes);

bool unpack(struct input *input, block_fn consume, void *context);
