// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lists/gather.h"

#include "base/log.h"
#include "base/progress.h"
#include "fetch/directory.h"
#include "fetch/unpack.h"
#include "lists/guards.h"
#include "lists/reader.h"
#include "snapshot/file.h"

/* `origin`, if given, has confirmed that the copies are current. */
static int keep_copies(struct gathering *gathering, const struct group *group,
		       const struct origin *origin)
{
	int error = 0;

	array_for_each(old, &gathering->previous->lists, const struct list) {
		struct list copy = list_borrow(old);

		if (error || !group_holds(group, old) ||
		    (group->kind != IN_SNAPSHOT && snapshot_find(gathering->snapshot, old)))
			continue;
		if (origin)
			origin_stamp(origin, &copy);
		error = snapshot_add(gathering->snapshot, &copy);
	}
	gathering->successes += !!origin;
	return error;
}

static int fall_back(struct gathering *gathering, const struct group *group,
		     const struct failure *failure)
{
	gathering->failures++;
	if (!group_first(group, gathering->previous))
		return fail(gathering->keep_going ? 0 : -EINVAL, "%s: %s", group->name,
			    failure->cause);
	warn("%s: %s; keeping its last good copy", group->name, failure->cause);
	return keep_copies(gathering, group, NULL);
}

/* Whether to go on after a guard has objected. */
static bool overrides(struct gathering *gathering, struct failure *failure)
{
	if (!gathering->force)
		return false;
	gathering->overrode_guard = true;
	*failure = (struct failure){};
	return true;
}

static bool open_group(const struct gathering *gathering, struct origin *origin,
		       const char *location, const struct group *group, struct failure *failure)
{
	const struct list *old = gathering->force ? NULL : group_first(group, gathering->previous);

	return origin_open(origin, location, old, gathering->blame, failure);
}

static int gather_list(struct gathering *gathering, enum action action, const char *location)
{
	__cleanup_free char *name = location_public_name(location);
	const struct group group = { action, name, ONE_LIST };
	__cleanup(list_free) struct list list = { .info.action = action };
	__cleanup_origin struct origin origin = {};
	__cleanup_array struct array tallies = {};
	struct failure failure = {};

	if (group_first(&group, gathering->snapshot))
		return 0;
	if (!open_group(gathering, &origin, location, &group, &failure))
		return fall_back(gathering, &group, &failure);
	if (origin.download.unchanged)
		return keep_copies(gathering, &group, &origin);
	list_set_text(&list, PART_NAME, name);
	origin_stamp(&origin, &list);
	if (!list_read(&list, origin.input, &tallies))
		return fall_back(gathering, &group, &failure);
	if (!guard_list(gathering->previous, &group, &list, &failure) &&
	    !overrides(gathering, &failure))
		return fall_back(gathering, &group, &failure);
	if (gathering->tallies && snapshot_count(gathering->snapshot) < MAX_LISTS)
		array_append(&gathering->tallies[snapshot_count(gathering->snapshot)], tallies.data,
			     tallies.bytes);
	gathering->successes++;
	return snapshot_add(gathering->snapshot, &list);
}

static int gather_directory(struct gathering *gathering, const struct group *group)
{
	__cleanup(paths_free) struct array paths = {};
	struct failure failure = {};
	int error = 0;

	if (!directory_find_lists(group->name, &paths, &failure))
		return fall_back(gathering, group, &failure);
	if (!guard_directory(gathering->previous, group, &paths, &failure) &&
	    !overrides(gathering, &failure))
		return fall_back(gathering, group, &failure);
	if (!paths.bytes)
		warn("warning: %s holds no lists", group->name);
	array_for_each(path, &paths, char *const)
		error = error ?: gather_list(gathering, group->action, *path);
	return error;
}

/* Stops early at what is no snapshot, which could be endless. */
static bool collect_bytes(void *bytes, const char *block, size_t size)
{
	struct array *file = bytes;

	array_append(file, block, size);
	return file->bytes < strlen(SNAPSHOT_MAGIC) || snapshot_has_magic(file->data, file->bytes);
}

static bool read_snapshot(struct gathering *gathering, const struct origin *origin,
			  const struct group *group, struct snapshot *read)
{
	struct array *file = array_push(&gathering->snapshot->buffers, struct array);
	struct failure *failure = origin->input->failure;
	const char *problem;

	*file = (struct array){};
	unpack(origin->input, collect_bytes, file);
	problem = snapshot_parse(read, file, CHECK_ALL);
	if (problem || *failure->cause)
		return failed(failure, "%s", problem ?: "");
	array_for_each(list, &read->lists, struct list) {
		list_set_text(list, PART_SOURCE, group->name);
		origin_stamp(origin, list);
	}
	return guard_lists(gathering->previous, group, &read->lists, failure) ||
	       overrides(gathering, failure);
}

static int gather_snapshot(struct gathering *gathering, const struct source *source)
{
	__cleanup_free char *name = location_public_name(source->location);
	const struct group group = { .name = name, .kind = IN_SNAPSHOT };
	__cleanup_snapshot struct snapshot read = {};
	__cleanup_origin struct origin origin = {};
	struct failure failure = {};
	int error = 0;

	if (group_first(&group, gathering->snapshot))
		return 0;
	if (source->is_stream && !source->is_fresh)
		return keep_copies(gathering, &group, NULL);
	if (!open_group(gathering, &origin, source->location, &group, &failure))
		return fall_back(gathering, &group, &failure);
	if (origin.download.unchanged)
		return keep_copies(gathering, &group, &origin);
	if (!read_snapshot(gathering, &origin, &group, &read))
		return fall_back(gathering, &group, &failure);
	array_for_each(list, &read.lists, struct list)
		error = error ?: snapshot_add(gathering->snapshot, list);
	gathering->successes++;
	return error;
}

/* A directory that has vanished still counts as one, so that its lists keep their copies. */
static bool names_directory(const struct gathering *gathering, const char *location,
			    const struct group *directory)
{
	if (is_url(location))
		return false;
	return is_directory(location) ||
	       (access(location, F_OK) && group_first(directory, gathering->previous));
}

static int gather_source(struct gathering *gathering, const struct source *source)
{
	const char *location = source->location;
	__cleanup_free char *folder =
		format_string("%s%s", location, ends_with(location, "/") ? "" : "/");
	const struct group directory = { source->action, folder, IN_DIRECTORY };

	if (source->is_snapshot)
		return gather_snapshot(gathering, source);
	if (source->is_stream && !source->is_fresh)
		return keep_copies(gathering, &(struct group){ source->action, location, ONE_LIST },
				   NULL);
	if (names_directory(gathering, location, &directory))
		return gather_directory(gathering, &directory);
	return gather_list(gathering, source->action, location);
}

int lists_gather(struct gathering *gathering, const struct array *sources)
{
	int error = sources_check_distinct(sources);

	array_for_each(source, sources, const struct source)
		error = error ?: gather_source(gathering, source);
	progress_wipe();
	return error;
}
