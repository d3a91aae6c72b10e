/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The snapshot file format; docs/snapshots.md describes it. */
#pragma once

#include "snapshot/snapshot.h"

#define SNAPSHOT_MAGIC "\211BLMXDP\n"

static inline bool snapshot_has_magic(const void *start, size_t bytes)
{
	return bytes >= strlen(SNAPSHOT_MAGIC) &&
	       !memcmp(start, SNAPSHOT_MAGIC, strlen(SNAPSHOT_MAGIC));
}

enum snapshot_checks {
	CHECK_ALL,
	/* Skips the entries, for commands that must answer at once and compile nothing. */
	CHECK_SUMMARY,
};

/* Points `snapshot` into `file`. Returns what is wrong with the file, or NULL. */
const char *snapshot_parse(struct snapshot *snapshot, const struct array *file,
			   enum snapshot_checks checks);

/* Maps a file that is only ever replaced, never rewritten. Silent only about -ENOENT. */
int snapshot_open(struct snapshot *snapshot, const char *path, enum snapshot_checks checks);

/* Writes the file and flushes it to disk. `path` is for messages. */
int snapshot_write(const struct snapshot *snapshot, int fd, const char *path);
