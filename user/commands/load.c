// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/change.h"
#include "cli/targets.h"
#include "commands/commands.h"
#include "kernel/bpffs.h"

static int open_previous(struct state *previous, const struct filter *filter,
			 enum snapshot_checks checks)
{
	int error = state_settle(filter);

	if (!error && !filter_is_foreign(filter))
		error = state_open_to_replace(previous, filter, checks);
	return error;
}

static int check_interfaces(const struct arguments *arguments)
{
	int error = bpffs_check_visible();

	array_for_each(name, &arguments->interfaces, const struct interface_name) {
		__cleanup_filter struct filter filter = {};
		struct interface interface;

		if (!error)
			error = target_open(&filter, name->text) ?:
					hooks_find_interface(&filter, &interface);
	}
	return error;
}

/* The interfaces share one image, so their last good copies and lifelines are pooled. */
struct pool {
	struct array states;
	struct state merged; /* borrows from them */
};

static void pool_free(struct pool *pool)
{
	state_free(&pool->merged);
	array_for_each(state, &pool->states, struct state)
		state_free(state);
	array_free(&pool->states);
}

static enum exit_status pool_add(struct filter *filter, void *context)
{
	struct pool *pool = context;
	struct state *state = array_push(&pool->states, struct state);
	const struct array *lifelines = &state->snapshot.extras[EXTRA_LIFELINES];
	struct snapshot *merged = &pool->merged.snapshot;
	__cleanup_array struct array added = {};

	*state = (struct state){};
	if (open_previous(state, filter, CHECK_ALL))
		return EXIT_FAILED;
	array_append(&merged->extras[EXTRA_LIFELINES], lifelines->data, lifelines->bytes);
	array_for_each(list, &state->snapshot.lists, const struct list)
		if (!snapshot_find(merged, list))
			*array_push(&added, struct list) = list_borrow(list);
	array_append(&merged->lists, added.data, added.bytes);
	return EXIT_DONE;
}

static enum exit_status load_one(struct filter *filter, void *change)
{
	__cleanup_state struct state previous = {};

	if (open_previous(&previous, filter, CHECK_SUMMARY))
		return EXIT_FAILED;
	return change_apply(change, filter, &previous);
}

enum exit_status command_load(const struct arguments *arguments)
{
	__cleanup(pool_free) struct pool pool = {};
	__cleanup_change struct change change = CHANGE_INIT;
	__cleanup_fd int lock = -1;
	size_t visited;

	if (!arguments->interfaces.bytes || !arguments->sources.bytes)
		return fail(
			EXIT_USAGE,
			"load needs an interface and a list, as in `bloomxdp load eth0 blocklist.txt`");
	if (check_interfaces(arguments))
		return EXIT_FAILED;
	lock = state_lock();
	if (lock < 0 || targets_visit(arguments, pool_add, &pool, &visited) ||
	    change_prepare(&change, CHANGE_LOAD, arguments, &pool.merged))
		return EXIT_FAILED;
	return targets_visit(arguments, load_one, &change, &visited);
}
