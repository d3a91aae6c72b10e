/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A set of lists in the order that they were named. */
#pragma once

#include "snapshot/list.h"

/* Parts that belong to no list. Only saved state has them; their numbers are part of the format. */
enum extra {
	EXTRA_RECORD,
	EXTRA_SOURCES,
	EXTRA_LIFELINES,
	EXTRA_SPARED,
	EXTRA_BANS,
	EXTRA_COUNT,
};

struct snapshot {
	struct array lists; /* of struct list */
	struct array extras[EXTRA_COUNT];
	struct array mapping; /* the file that the parts above borrow from, if any */
	struct array buffers; /* of struct array: other memory that they borrow from */
};

#define __cleanup_snapshot __cleanup(snapshot_free)

static inline size_t snapshot_count(const struct snapshot *snapshot)
{
	return array_count(&snapshot->lists, struct list);
}

static inline struct list *snapshot_list(const struct snapshot *snapshot, size_t index)
{
	return (struct list *)snapshot->lists.data + index;
}

/* Takes `list` over, also when it fails because a limit is reached. */
int snapshot_add(struct snapshot *snapshot, struct list *list);

/* The list with the action, name and source of `like`, or NULL. */
const struct list *snapshot_find(const struct snapshot *snapshot, const struct list *like);
bool snapshot_same_entries(const struct snapshot *one, const struct snapshot *other);
uint64_t snapshot_entries(const struct snapshot *snapshot);
bool snapshot_has_names(const struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);
