/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Small things that every part uses. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "portable.h"

#define __printf(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

#define __maybe_unused __attribute__((unused))

#define __cleanup(function) __attribute__((cleanup(function)))
#define __cleanup_fd __cleanup(close_fd)
#define __cleanup_free __cleanup(free_pointer)
#define __cleanup_file __cleanup(close_file)

static inline void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline void close_file(FILE **file)
{
	if (*file)
		fclose(*file);
}

/* Hands a descriptor over from a __cleanup_fd variable. */
static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

static inline const char *plural(uint64_t count, const char *one, const char *many)
{
	return count == 1 ? one : many;
}
