/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Each list's place in list_hits. It keeps that, and so its counters, while it stays loaded. */
#pragma once

#include "state/state.h"

/* Stands where a list's name would. */
#define BANS_NAME "(bans)"

struct slot_plan {
	bool was_used[LIST_SLOTS];
	const char *owner[LIST_SLOTS]; /* in the next generation */
	bool inherited[LIST_SLOTS];
};

void slots_plan(struct slot_plan *plan, struct state *next, const struct state *previous);

/* Zeroes and names the slots of new lists, and any that has lost its name. */
int slots_label(const struct filter *filter, const struct slot_plan *plan);
int slots_clear_unused(const struct filter *filter, const struct slot_plan *plan);

/* NULL if the slot is no list's. */
const char *slot_name(const struct state *state, uint32_t slot);
