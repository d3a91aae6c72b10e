/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Making a saved state the one that the kernel runs. */
#pragma once

#include "state/slots.h"

/*
 * Attaches the hooks that `next` needs in `mode`, loads its programs, stages it on disk and commits
 * it. Until the commit, which is the last step, packets meet what they met before.
 */
int generation_start(struct filter *filter, struct state *next, enum mode mode,
		     const struct slot_plan *plan, int image_fd);

/* Frees whatever the live generation does not use: programs, an image, hooks and tables. */
int generation_release_rest(struct filter *filter);
