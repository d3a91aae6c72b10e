// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/state.h"

#include <dirent.h>
#include <fcntl.h>

#include "base/log.h"
#include "kernel/bpffs.h"
#include "lists/source.h"

#define STAGED ".next"

int state_open_file(struct state *state, const char *path, enum snapshot_checks checks)
{
	const struct array *extras = state->snapshot.extras;
	int error = snapshot_open(&state->snapshot, path, checks);

	if (error)
		return error;
	if (extras[EXTRA_RECORD].bytes)
		memcpy(&state->record, extras[EXTRA_RECORD].data,
		       MIN(extras[EXTRA_RECORD].bytes, sizeof(state->record)));
	if (state->record.generation && state->record.options.mode < MODE_COUNT &&
	    sources_are_sound(&extras[EXTRA_SOURCES]) &&
	    holes_are_sound(&extras[EXTRA_LIFELINES]) && holes_are_sound(&extras[EXTRA_SPARED]))
		return 0;
	state_free(state);
	return fail(-EBADMSG, "cannot use %s: it is not a filter's saved state", path);
}

/* The generation is part of the staged file's name, so telling needs no look inside. */
static char *staged_path(const struct filter *filter, uint64_t generation)
{
	__cleanup_free char *suffix = format_string(":%016lx" STAGED, generation);

	return state_path(filter->name, suffix);
}

int state_open(struct state *state, const struct filter *filter, enum snapshot_checks checks)
{
	__cleanup_free char *staged = staged_path(filter, filter->control.generation);
	__cleanup_free char *saved = state_path(filter->name, SAVED);
	int error = state_open_file(state, staged, checks);

	if (error == -ENOENT)
		error = state_open_file(state, saved, checks);
	return error == -ENOENT ? 0 : error;
}

int state_open_to_replace(struct state *state, const struct filter *filter,
			  enum snapshot_checks checks)
{
	int error = state_open(state, filter, checks);

	return error == -EBADMSG ? 0 : error;
}

void state_free(struct state *state)
{
	snapshot_free(&state->snapshot);
	*state = (struct state){};
}

int state_stage(struct state *state, const struct filter *filter)
{
	__cleanup_free char *path = staged_path(filter, state->record.generation);
	__cleanup_fd int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return fail_errno("cannot write %s", path);
	state->snapshot.extras[EXTRA_RECORD] = array_borrow(&state->record, sizeof(state->record));
	return snapshot_write(&state->snapshot, fd, path);
}

static int remove_staged(const struct filter *filter)
{
	DIR *root = opendir(state_root());
	size_t length = strlen(filter->name);
	int error = root ? 0 : fail_errno("cannot list %s", state_root());

	for (const struct dirent *entry; root && !error && (entry = readdir(root));)
		if (!strncmp(entry->d_name, filter->name, length) && entry->d_name[length] == ':' &&
		    ends_with(entry->d_name, STAGED) && unlinkat(dirfd(root), entry->d_name, 0))
			error = fail_errno("cannot remove %s/%s", state_root(), entry->d_name);
	if (root)
		closedir(root);
	return error;
}

int state_settle(const struct filter *filter)
{
	__cleanup_free char *staged = staged_path(filter, filter->control.generation);
	__cleanup_free char *saved = state_path(filter->name, SAVED);

	if (!rename(staged, saved))
		return state_flush();
	return errno == ENOENT ? remove_staged(filter) : fail_errno("cannot save %s", saved);
}

int state_remove(const struct filter *filter)
{
	return state_delete(filter->name, SAVED) ?: remove_staged(filter) ?: state_flush();
}

bool state_exists(const struct filter *filter)
{
	__cleanup_free char *saved = state_path(filter->name, SAVED);

	return filter->control.generation || !access(saved, F_OK);
}

static void add_names_in(struct array *names, const char *directory, const char *suffix)
{
	DIR *stream = opendir(directory);

	for (struct dirent *entry; stream && (entry = readdir(stream));) {
		struct interface_name name = {};
		size_t length = strlen(entry->d_name) - strlen(suffix);

		if (!ends_with(entry->d_name, suffix) || length >= sizeof(name.text))
			continue;
		memcpy(name.text, entry->d_name, length);
		pins_unescape_name(name.text);
		if (is_interface_name(name.text))
			*array_push(names, struct interface_name) = name;
	}
	if (stream)
		closedir(stream);
}

static int compare_names(const void *one, const void *other)
{
	return strverscmp(one, other);
}

struct array state_interfaces(void)
{
	struct array names = {}, unique = {};

	add_names_in(&names, bpffs_root(), "");
	add_names_in(&names, state_root(), SAVED);
	if (names.bytes)
		qsort(names.data, array_count(&names, struct interface_name),
		      sizeof(struct interface_name), compare_names);
	array_for_each(name, &names, const struct interface_name)
		if (name == names.data || strcmp(name->text, name[-1].text) != 0)
			*array_push(&unique, struct interface_name) = *name;
	array_free(&names);
	return unique;
}
