/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Putting a compiled generation in force on one interface. */
#pragma once

#include "state/state.h"

/*
 * Saves `next` and swaps it in for `previous`, under the lock. On failure, and if it is killed at
 * any point, one of the two is in force and the saved state says which.
 *
 * Returns 1 if the new generation is in force but tidying up after it failed.
 */
int deploy(struct filter *filter, struct state *next, const struct state *previous, int image_fd);
