/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The folder of saved state. */
#pragma once

#include "base/common.h"

#define SAVED ".state"

const char *state_root(void);

/* To be freed. */
char *state_path(const char *name, const char *suffix);

/*
 * Each waits for other commands of its kind; closing the returned descriptor ends the turn. Bans
 * have their own turn so that they never wait for a download. It may be taken inside the other.
 */
int state_lock(void);
int state_lock_bans(void);

/* Makes renames and removals last. */
int state_flush(void);

/* A file that is missing already is no error. */
int state_delete(const char *name, const char *suffix);
