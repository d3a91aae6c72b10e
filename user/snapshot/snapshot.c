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

const struct list *snapshot_find(const struct snapshot *snapshot, enum action action,
				 const char *name)
{
	array_for_each(list, &snapshot->lists, const struct list)
		if (list->info.action == action && !strcmp(list_name(list), name))
			return list;
	return NULL;
}

uint64_t snapshot_entries(const struct snapshot *snapshot)
{
	uint64_t entries = 0;

	array_for_each(list, &snapshot->lists, const struct list)
		entries += list_entries(list);
	return entries;
}

void snapshot_free(struct snapshot *snapshot)
{
	array_for_each(list, &snapshot->lists, struct list)
		list_free(list);
	array_free(&snapshot->lists);
	for (int extra = 0; extra < EXTRA_COUNT; extra++)
		array_free(&snapshot->extras[extra]);
	if (snapshot->mapping.data)
		munmap(snapshot->mapping.data, snapshot->mapping.bytes);
	*snapshot = (struct snapshot){};
}
