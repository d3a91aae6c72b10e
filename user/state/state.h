/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Saved state: a snapshot of what one interface enforces, with how it came about. */
#pragma once

#include "image/compile.h"
#include "kernel/hooks.h"
#include "snapshot/file.h"
#include "state/folder.h"
#include "state/interfaces.h"

/* The options that a filter remembers. */
struct options {
	double approximate;
	uint8_t mode;
	uint8_t bogons;
	uint8_t silent;
	uint8_t outbound;
	uint32_t mark;
	uint8_t allow_replies;
	uint8_t padding[7];
};

/* The snapshot's EXTRA_RECORD. Fields that a shorter, older one lacks read as zero. */
struct record {
	uint64_t generation;
	int64_t time;
	struct blooms blooms;
	uint8_t slots[LIST_SLOTS]; /* each list's place in list_hits */
	struct options options;
};

struct state {
	struct snapshot snapshot;
	struct record record; /* generation 0 means that there is no state */
};

#define __cleanup_state __cleanup(state_free)

/* Opens the state that the kernel runs, or else the last one saved. None is not an error. */
int state_open(struct state *state, const struct filter *filter, enum snapshot_checks checks);

/* The same for a change that can do without it: damaged state is reported, and counts as none. */
int state_open_to_replace(struct state *state, const struct filter *filter,
			  enum snapshot_checks checks);

/* Opens one file. Silent only about -ENOENT. */
int state_open_file(struct state *state, const char *path, enum snapshot_checks checks);
void state_free(struct state *state);

/* A change is staged on disk, committed in the kernel, then settled. All need the lock. */
int state_stage(struct state *state, const struct filter *filter);

/* Keeps the staged state if the kernel runs it, and drops it otherwise. */
int state_settle(const struct filter *filter);
int state_remove(const struct filter *filter);

bool state_exists(const struct filter *filter);
