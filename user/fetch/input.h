/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A stream of bytes from a file, a pipe or a web server. */
#pragma once

#include "base/memory.h"

#define MAX_LIST_BYTES (4ULL << 30)

/* Why a list failed. Whoever knows what happens next reports it. The first cause stays. */
struct failure {
	char cause[512];
};

/* Returns false, so that a step can fail in one statement. */
#define failed(failure, ...) (failure_set(failure, __VA_ARGS__), false)
void failure_set(struct failure *failure, const char *format, ...) __printf(2, 3);

struct input {
	/* The next block, which lasts until the next call. 0 at the end, -1 on failure. */
	ssize_t (*read)(struct input *input, const void **block);
	struct failure *failure;
};

/* Fails an input that does not unpack, and returns false. */
bool input_damaged(struct input *input, const char *detail);

#define FILE_BLOCK_BYTES (128 << 10)

struct file_input {
	struct input input;
	int fd;
	char block[FILE_BLOCK_BYTES];
};

/* "-" is standard input. NULL on failure. */
struct file_input *file_input_open(const char *path, struct failure *failure);
void file_input_close(struct file_input **file);
