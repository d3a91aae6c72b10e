/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The saved bans, and keeping the kernel's in step with them. */
#pragma once

#include "snapshot/bans.h"
#include "snapshot/snapshot.h"

static inline const struct array *bans_in(const struct snapshot *saved)
{
	return &saved->extras[EXTRA_BANS];
}

/* Expired ones included. No file means no bans. */
int bans_open(struct snapshot *saved);

/*
 * Saves `new` in place of `old` and enforces it, under the bans' lock. Returns 1 if no filter is
 * loaded to enforce it. On failure the old bans stand.
 */
int bans_replace(const struct array *old, const struct array *new);

/* After a reboot, or a command that was killed. Takes the lock itself. */
int bans_bring_in_step(void);

/* Whether a filter is loaded whose bans may not be the saved ones. Takes the lock itself. */
bool bans_left_out(void);

/* How many are in force. */
int bans_count(size_t *count);
