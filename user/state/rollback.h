/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A change that is undone unless it is confirmed. All but the timer need the lock. */
#pragma once

#include "state/state.h"

/* The hidden command that the timer runs as. */
#define TIMER_COMMAND "rollback-timer"

/* When the interface's unconfirmed change is due to be undone, in Unix ms; 0 if it has none. */
int64_t rollback_due_ms(const char *name);

/* Keeps the last confirmed state aside, and starts a timer that outlives this session. */
int rollback_arm(const char *name, int64_t due_ms);

/* Makes the saved state the confirmed one. A timer then ends by itself. */
int rollback_disarm(const char *name);

/* The last confirmed state. None is not an error. */
int rollback_open_confirmed(struct state *state, const struct filter *filter);
