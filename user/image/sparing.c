// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/sparing.h"

#include "base/local_use.h"

const char *spare_reason_name(enum spare_reason reason)
{
	static const char *const names[SPARE_REASON_COUNT] = {
		[SPARE_LOCAL_USE] = "local use",
		[SPARE_GATEWAY] = "gateway",
		[SPARE_RESOLVER] = "resolver",
		[SPARE_SSH_CLIENT] = "SSH client",
	};

	return names[reason];
}

struct array holes_make(const struct array *lifelines, bool bogons)
{
	struct array holes = {};

	for (size_t at = 0; !bogons && at < LOCAL_USE_BLOCKS; at++) {
		struct span block = local_use_block(at);

		*array_push(&holes, struct hole) = hole_of_span(&block, SPARE_LOCAL_USE);
	}
	array_append(&holes, lifelines->data, lifelines->bytes);
	sort_records(&holes, RECORD_SHAPE(struct hole, first));
	return holes;
}

bool holes_are_sound(const struct array *holes)
{
	if (holes->bytes % sizeof(struct hole))
		return false;
	array_for_each(hole, holes, const struct hole)
		if (hole->family >= FAMILY_COUNT || hole->reason >= SPARE_REASON_COUNT)
			return false;
	return true;
}

bool hole_spares(const struct hole *hole, const struct list *list, const struct span *entry)
{
	struct span span = hole_span(hole);

	if (list->info.action == ACTION_ALLOW)
		return false;
	if (list->info.remote)
		return true;
	if (hole->reason == SPARE_LOCAL_USE)
		return span_covers(entry, &span);
	return !hole->on_link || entry->first != entry->last;
}

/* A lifeline that the entry overrules may lie in another hole too, as the SSH client. */
static bool any_hole_spares(const struct array *holes, const struct list *list,
			    const struct span *entry)
{
	array_for_each(hole, holes, const struct hole)
		if (hole_meets(hole, entry) && hole_spares(hole, list, entry))
			return true;
	return false;
}

static bool is_allowed(const struct snapshot *snapshot, const struct span *address)
{
	struct span entry;

	array_for_each(list, &snapshot->lists, const struct list)
		if (list->info.action == ACTION_ALLOW && list_find_address(list, address, &entry))
			return true;
	return false;
}

static void note_entry(struct hole *hole, size_t index, uint32_t line, bool overruled)
{
	if (hole->list && (hole->overruled || !overruled))
		return;
	hole->list = index + 1;
	hole->line = line;
	hole->overruled = overruled;
}

void holes_clip(struct array *holes, const struct snapshot *snapshot, size_t index,
		struct span entry, uint32_t line, piece_fn keep, void *context)
{
	const struct list *list = snapshot_list(snapshot, index);
	struct span rest = entry;
	bool used_up = false;

	array_for_each(hole, holes, struct hole) {
		if (!hole_meets(hole, &entry))
			continue;
		if (!hole_spares(hole, list, &entry)) {
			if (hole->on_link && list->info.action == ACTION_DROP &&
			    !any_hole_spares(holes, list, &entry) && !is_allowed(snapshot, &entry))
				note_entry(hole, index, line, true);
			continue;
		}
		/* A lifeline inside a block that this entry spares anyway is not worth a word. */
		if (used_up || hole->last < rest.first)
			continue;
		note_entry(hole, index, line, false);
		if (hole->first > rest.first)
			keep(context, &(struct span){ rest.first, hole->first - 1, rest.family });
		used_up = hole->last >= rest.last;
		rest.first = hole->last + 1;
	}
	if (!used_up)
		keep(context, &rest);
}

u128 holes_next(const struct array *holes, enum family family, u128 from)
{
	array_for_each(hole, holes, const struct hole)
		if (hole->family == family && hole->last >= from)
			return MAX(hole->first, from);
	return low_bits(family_bits(family));
}
