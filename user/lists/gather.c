// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lists/gather.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/log.h"
#include "fetch/unpack.h"
#include "lists/guards.h"
#include "lists/reader.h"
#include "snapshot/file.h"

/* The lists of the previous snapshot that one source gave. */
struct group {
	enum action action;
	const char *name; /* of the one list, of the directory with a slash, or of the snapshot */
	enum {
		ONE_LIST,
		IN_DIRECTORY,
		IN_SNAPSHOT
	} kind;
};

static bool belongs(const struct list *list, const struct group *group)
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

static const struct list *first_of(const struct snapshot *snapshot, const struct group *group)
{
	array_for_each(list, &snapshot->lists, const struct list)
		if (belongs(list, group))
			return list;
	return NULL;
}

/* `origin`, if given, has confirmed that the copies are current. */
static int keep_copies(struct gathering *gathering, const struct group *group,
		       const struct origin *origin)
{
	int error = 0;

	array_for_each(old, &gathering->previous->lists, const struct list) {
		struct list copy = list_borrow(old);

		if (error || !belongs(old, group) ||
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
	if (!first_of(gathering->previous, group))
		return fail(gathering->keep_going ? 0 : -EINVAL, "%s: %s", group->name,
			    failure->cause);
	warn("%s: %s; keeping its last good copy", group->name, failure->cause);
	return keep_copies(gathering, group, NULL);
}

/* Whether to go on, given a guard's answer. */
static bool guarded(struct gathering *gathering, bool passed, struct failure *failure)
{
	if (passed || !gathering->force)
		return passed;
	gathering->overrode_guard = true;
	*failure = (struct failure){};
	return true;
}

/*
 * Compares what a source gives now with what it gave before, for each action. A snapshot's lists
 * are weighed together, since their names are its builder's to change.
 */
static bool guard(struct gathering *gathering, const struct group *group, const struct array *lists,
		  struct failure *failure)
{
	struct footprint before[ACTION_PASS] = {}, after[ACTION_PASS] = {};
	bool passed = true;

	if (!first_of(gathering->previous, group))
		return true;
	array_for_each(list, &gathering->previous->lists, const struct list)
		if (belongs(list, group))
			footprint_add(&before[list->info.action], list);
	array_for_each(list, lists, const struct list)
		footprint_add(&after[list->info.action], list);
	for (enum action action = 0; action < ACTION_PASS; action++)
		passed = passed && guard_update(&before[action], &after[action], failure);
	return guarded(gathering, passed, failure);
}

static bool is_empty(const struct list *list)
{
	return !list_entries(list) && !list->info.exceptions && !list->info.skipped;
}

static bool guard_list(struct gathering *gathering, const struct group *group,
		       const struct list *list, struct failure *failure)
{
	const struct list *old = first_of(gathering->previous, group);
	struct array lists = array_borrow(list, sizeof(*list));

	if (!guard(gathering, group, &lists, failure))
		return false;
	return !list->info.remote || !is_empty(list) || (old && is_empty(old)) ||
	       guarded(gathering, failed(failure, "the download is empty; --force accepts that"),
		       failure);
}

static char *public_name(const char *location)
{
	return is_url(location) ? url_public_name(location) : copy_string(location);
}

static bool open_group(const struct gathering *gathering, struct origin *origin,
		       const char *location, const struct group *group, struct failure *failure)
{
	const struct list *old = gathering->force ? NULL : first_of(gathering->previous, group);

	return origin_open(origin, location, old, gathering->blame, failure);
}

static int gather_list(struct gathering *gathering, enum action action, const char *location)
{
	__cleanup_free char *name = public_name(location);
	const struct group group = { action, name, ONE_LIST };
	__cleanup(list_free) struct list list = { .info.action = action };
	__cleanup_origin struct origin origin = {};
	__cleanup_array struct array tallies = {};
	struct failure failure = {};

	if (first_of(gathering->snapshot, &group))
		return 0;
	if (!open_group(gathering, &origin, location, &group, &failure))
		return fall_back(gathering, &group, &failure);
	if (origin.download.unchanged)
		return keep_copies(gathering, &group, &origin);
	list_set_text(&list, PART_NAME, name);
	origin_stamp(&origin, &list);
	if (!list_read(&list, origin.input, &tallies) ||
	    !guard_list(gathering, &group, &list, &failure))
		return fall_back(gathering, &group, &failure);
	if (gathering->tallies && snapshot_count(gathering->snapshot) < MAX_LISTS)
		array_append(&gathering->tallies[snapshot_count(gathering->snapshot)], tallies.data,
			     tallies.bytes);
	gathering->successes++;
	return snapshot_add(gathering->snapshot, &list);
}

static bool is_directory(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* A broken link is a list that is missing; a pipe or a device would hang the command. */
static bool is_list_file(const char *path)
{
	struct stat status;

	return !is_clutter(path) && (stat(path, &status) || S_ISREG(status.st_mode));
}

static int gather_directory(struct gathering *gathering, const struct group *group)
{
	struct dirent **entries = NULL;
	int count = scandir(group->name, &entries, NULL, alphasort), error = 0;
	struct failure failure = {};
	bool any = false;

	if (count < 0)
		failure_set(&failure, "cannot list it: %s", strerror(errno));
	for (int at = 0; at < count; at++) {
		__cleanup_free char *path = format_string("%s%s", group->name, entries[at]->d_name);

		if (!error && is_list_file(path)) {
			error = gather_list(gathering, group->action, path);
			any = true;
		}
		free(entries[at]);
	}
	free(entries);
	if (count >= 0 && !any && first_of(gathering->previous, group))
		guarded(gathering, failed(&failure, "it is now empty; --force accepts that"),
			&failure);
	if (*failure.cause)
		return fall_back(gathering, group, &failure);
	if (!any)
		warn("warning: %s holds no lists", group->name);
	return error;
}

static bool collect_bytes(void *bytes, const char *block, size_t size)
{
	struct array *file = bytes;

	array_append(file, block, size);
	return file->bytes < strlen(SNAPSHOT_MAGIC) ||
	       !memcmp(file->data, SNAPSHOT_MAGIC, strlen(SNAPSHOT_MAGIC));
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
	return guard(gathering, group, &read->lists, failure);
}

static int gather_snapshot(struct gathering *gathering, const struct source *source)
{
	__cleanup_free char *name = public_name(source->location);
	const struct group group = { .name = name, .kind = IN_SNAPSHOT };
	__cleanup_snapshot struct snapshot read = {};
	__cleanup_origin struct origin origin = {};
	struct failure failure = {};
	int error = 0;

	if (first_of(gathering->snapshot, &group))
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
	if (!is_url(location) &&
	    (is_directory(location) ||
	     (access(location, F_OK) && first_of(gathering->previous, &directory))))
		return gather_directory(gathering, &directory);
	return gather_list(gathering, source->action, location);
}

/* A list is known by its public name, so only one of two such URLs would be read. */
static int check_distinct(const struct array *sources)
{
	array_for_each(source, sources, const struct source) {
		__cleanup_free char *name = public_name(source->location);

		for (const struct source *other = sources->data; other < source && is_url(name);
		     other++) {
			__cleanup_free char *other_name = public_name(other->location);

			if (other->action == source->action && !strcmp(name, other_name) &&
			    strcmp(other->location, source->location) != 0)
				return fail(
					-EINVAL,
					"%s is named twice with different credentials; add ?2 to one URL to tell them apart",
					name);
		}
	}
	return 0;
}

int lists_gather(struct gathering *gathering, const struct array *sources)
{
	int error = check_distinct(sources);

	array_for_each(source, sources, const struct source)
		error = error ?: gather_source(gathering, source);
	return error;
}
