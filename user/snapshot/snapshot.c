// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "snapshot/snapshot.h"

#include <sys/mman.h>

#include "base/log.h"

int snapshot_add(struct snapshot *snapshot, struct list *list)
{
	int error = 0;

	if (snapshot_count(snapshot) == MAX_LISTS)
		error = fail(-E2BIG, "%s: more than %d lists; join some into one file",
			     list_name(list), MAX_LISTS);
	else if (snapshot_entries(snapshot) + list_entries(list) > MAX_ENTRIES)
		error = fail(-E2BIG, "%s: more than %s entries in all; leave a list out",
			     list_name(list), text_count(MAX_ENTRIES).text);
	if (error)
		list_free(list);
	else
		*array_push(&snapshot->lists, struct list) = *list;
	*list = (struct list){};
	return error;
}

static bool same_origin(const struct list *one, const struct list *other)
{
	return one->info.action == other->info.action &&
	       !strcmp(list_name(one), list_name(other)) &&
	       !strcmp(list_text(one, PART_SOURCE), list_text(other, PART_SOURCE));
}

const struct list *snapshot_find(const struct snapshot *snapshot, const struct list *like)
{
	array_for_each(list, &snapshot->lists, const struct list)
		if (same_origin(list, like))
			return list;
	return NULL;
}

bool snapshot_same_entries(const struct snapshot *one, const struct snapshot *other)
{
	if (snapshot_count(one) != snapshot_count(other))
		return false;
	array_for_each(list, &one->lists, const struct list) {
		bool has_twin = false;

		array_for_each(twin, &other->lists, const struct list)
			has_twin = has_twin ||
				   (same_origin(list, twin) && list_same_entries(list, twin));
		if (!has_twin)
			return false;
	}
	return true;
}

uint64_t snapshot_entries(const struct snapshot *snapshot)
{
	uint64_t entries = 0;

	array_for_each(list, &snapshot->lists, const struct list)
		entries += list_entries(list);
	return entries;
}

bool snapshot_has_names(const struct snapshot *snapshot)
{
	array_for_each(list, &snapshot->lists, const struct list)
		if (list->info.action != ACTION_ALLOW && list->parts[PART_RULES].bytes)
			return true;
	return false;
}

void snapshot_free(struct snapshot *snapshot)
{
	array_for_each(list, &snapshot->lists, struct list)
		list_free(list);
	array_free(&snapshot->lists);
	for (int extra = 0; extra < EXTRA_COUNT; extra++)
		array_free(&snapshot->extras[extra]);
	array_for_each(buffer, &snapshot->buffers, struct array)
		array_free(buffer);
	array_free(&snapshot->buffers);
	if (snapshot->mapping.data)
		munmap(snapshot->mapping.data, snapshot->mapping.bytes);
	*snapshot = (struct snapshot){};
}
