// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lists/gather.h"

#include <time.h>

#include "base/log.h"
#include "lists/reader.h"

static int read_source(struct list *list, const struct source *source)
{
	__cleanup_file FILE *file = NULL;

	list->info = (struct list_info){ .action = source->action, .updated = time(NULL) };
	list_set_text(list, PART_NAME, source->location);
	if (!strcmp(source->location, "-"))
		return list_read(list, stdin);
	file = fopen(source->location, "re");
	if (!file)
		return fail(negative(errno), "cannot open %s: %s; check the path", source->location,
			    strerror(errno));
	return list_read(list, file);
}

int lists_gather(struct snapshot *snapshot, const struct array *sources,
		 const struct snapshot *previous)
{
	array_for_each(source, sources, const struct source) {
		const struct list *old = snapshot_find(previous, source->action, source->location);
		__cleanup(list_free) struct list list = {};
		int error = 0;

		if (snapshot_find(snapshot, source->action, source->location))
			continue;
		if (old && source->is_stream && !source->is_fresh)
			list = list_borrow(old);
		else
			error = read_source(&list, source);
		error = error ?: snapshot_add(snapshot, &list);
		if (error)
			return error;
	}
	return 0;
}
