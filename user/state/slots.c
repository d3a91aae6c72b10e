// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/slots.h"

#include "kernel/counters.h"

/* Prefers a slot that the running generation does not count in. */
static uint8_t free_slot(const struct slot_plan *plan)
{
	int best = BAN_SLOT - 1;

	for (int slot = best; slot >= 0; slot--) {
		bool is_worse = plan->was_used[slot] && !plan->was_used[best] && !plan->owner[best];

		if (!plan->owner[slot] && !is_worse)
			best = slot;
	}
	return best;
}

static void place(struct slot_plan *plan, struct state *next, size_t index, uint8_t slot)
{
	next->record.slots[index] = slot;
	plan->owner[slot] = list_name(snapshot_list(&next->snapshot, index));
}

void slots_plan(struct slot_plan *plan, struct state *next, const struct state *previous)
{
	bool placed[MAX_LISTS] = {};

	for (size_t old = 0; old < snapshot_count(&previous->snapshot); old++) {
		const struct list *successor =
			snapshot_find(&next->snapshot, snapshot_list(&previous->snapshot, old));
		uint8_t slot = previous->record.slots[old];
		size_t new;

		plan->was_used[slot] = true;
		if (!successor)
			continue;
		new = successor - snapshot_list(&next->snapshot, 0);
		if (placed[new])
			continue;
		place(plan, next, new, slot);
		plan->inherited[slot] = true;
		placed[new] = true;
	}
	for (size_t new = 0; new < snapshot_count(&next->snapshot); new ++)
		if (!placed[new])
			place(plan, next, new, free_slot(plan));
}

/* A slot that is kept has no label if its map is new, as after a takeover. */
static int label(const struct filter *filter, uint32_t slot, const char *name, bool is_kept)
{
	int is_labelled = is_kept ? list_hits_is_labelled(filter, slot) : 0;

	return is_labelled ? MIN(is_labelled, 0) : list_hits_reset(filter, slot, name);
}

int slots_label(const struct filter *filter, const struct slot_plan *plan)
{
	bool is_running = filter->control.generation;
	int error = label(filter, BAN_SLOT, BANS_NAME, is_running);

	for (uint32_t slot = 0; slot < LIST_SLOTS && !error; slot++)
		if (plan->owner[slot])
			error = label(filter, slot, plan->owner[slot],
				      is_running && plan->inherited[slot]);
	return error;
}

int slots_clear_unused(const struct filter *filter, const struct slot_plan *plan)
{
	int error = 0;

	for (uint32_t slot = 0; slot < LIST_SLOTS && !error; slot++)
		if (plan->was_used[slot] && !plan->owner[slot])
			error = list_hits_reset(filter, slot, "");
	return error;
}

const char *slot_name(const struct state *state, uint32_t slot)
{
	for (size_t index = 0; index < snapshot_count(&state->snapshot); index++)
		if (state->record.slots[index] == slot)
			return list_name(snapshot_list(&state->snapshot, index));
	return slot == BAN_SLOT ? BANS_NAME : NULL;
}
