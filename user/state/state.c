// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/state.h"

#include <dirent.h>
#include <fcntl.h>

#include "base/log.h"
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

static bool is_staged_for(const struct filter *filter, const char *file)
{
	return starts_with(file, filter->name) && file[strlen(filter->name)] == ':' &&
	       ends_with(file, STAGED);
}

static int remove_staged(const struct filter *filter)
{
	DIR *root = opendir(state_root());
	const struct dirent *entry;
	int error = 0;

	if (!root)
		return fail_errno("cannot list %s", state_root());
	while (!error && (entry = readdir(root)))
		if (is_staged_for(filter, entry->d_name))
			error = state_delete(entry->d_name, "");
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
