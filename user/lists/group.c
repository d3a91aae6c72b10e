// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lists/group.h"

bool group_holds(const struct group *group, const struct list *list)
{
	if (group->kind == IN_SNAPSHOT)
		return !strcmp(list_text(list, PART_SOURCE), group->name);
	if (list->info.action != group->action || list->parts[PART_SOURCE].bytes)
		return false;
	if (group->kind == ONE_LIST)
		return !strcmp(list_name(list), group->name);
	return starts_with(list_name(list), group->name) &&
	       !strchr(list_name(list) + strlen(group->name), '/');
}

const struct list *group_first(const struct group *group, const struct snapshot *snapshot)
{
	array_for_each(list, &snapshot->lists, const struct list)
		if (group_holds(group, list))
			return list;
	return NULL;
}
