// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/change.h"
#include "cli/commands.h"
#include "cli/targets.h"
#include "kernel/bpffs.h"

/* A damaged state has been reported by now, and a load needs nothing from it. */
static int open_previous(struct state *previous, const struct filter *filter,
			 enum snapshot_checks checks)
{
	int error = state_settle(filter);

	if (!error && !filter_is_foreign(filter))
		error = state_open(previous, filter, checks);
	return error == -EBADMSG ? 0 : error;
}

static int check_interfaces(const struct arguments *arguments)
{
	int error = bpffs_check_visible();

	array_for_each(name, &arguments->interfaces, const struct interface_name) {
		__cleanup_filter struct filter filter = {};
		struct interface interface;

		error = error					 ?:
				target_open(&filter, name->text) ?:
				interface_find(&filter, &interface);
	}
	return error;
}

static enum exit_status inherit_lifelines(struct filter *filter, void *change)
{
	__cleanup_state struct state previous = {};

	if (open_previous(&previous, filter, CHECK_SUMMARY))
		return EXIT_FAILED;
	change_inherit_lifelines(change, &previous);
	return EXIT_DONE;
}

static enum exit_status load_one(struct filter *filter, void *change)
{
	__cleanup_state struct state previous = {};

	if (open_previous(&previous, filter, CHECK_SUMMARY))
		return EXIT_FAILED;
	return change_apply(change, filter, &previous);
}

/* The interfaces share one image. The first one's state has the last good copies. */
enum exit_status command_load(const struct arguments *arguments)
{
	const struct interface_name *first = arguments->interfaces.data;
	__cleanup_filter struct filter filter = {};
	__cleanup_state struct state previous = {};
	__cleanup_change struct change change = CHANGE_INIT;
	__cleanup_fd int lock = -1;
	size_t visited;

	if (!first || !arguments->sources.bytes)
		return fail(
			EXIT_USAGE,
			"load needs an interface and a list, as in `bloomxdp load eth0 blocklist.txt`");
	if (check_interfaces(arguments))
		return EXIT_FAILED;
	lock = state_lock();
	if (lock < 0 || targets_visit(arguments, inherit_lifelines, &change, &visited) ||
	    target_open(&filter, first->text) || open_previous(&previous, &filter, CHECK_ALL) ||
	    change_prepare(&change, CHANGE_LOAD, arguments, &previous))
		return EXIT_FAILED;
	return targets_visit(arguments, load_one, &change, &visited);
}
