// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/change.h"
#include "cli/targets.h"
#include "commands/commands.h"
#include "lists/source.h"

static enum exit_status reload_one(struct filter *filter, void *arguments)
{
	__cleanup_state struct state previous = {};
	__cleanup_change struct change change = CHANGE_INIT;
	struct interface interface;

	if (state_settle(filter) || target_state(&previous, filter, CHECK_ALL) ||
	    hooks_find_interface(filter, &interface) ||
	    change_prepare(&change, CHANGE_RELOAD, arguments, &previous))
		return EXIT_FAILED;
	return change_apply(&change, filter, &previous);
}

enum exit_status command_reload(const struct arguments *arguments)
{
	size_t named = array_count(&arguments->interfaces, struct interface_name), visited;
	__cleanup_fd int lock = -1;
	enum exit_status status;

	array_for_each(source, &arguments->sources, const struct source)
		if (!named || (source->is_stream && named > 1))
			return fail(EXIT_USAGE, "name the one interface that these lists are for");
	lock = state_lock();
	if (lock < 0)
		return EXIT_FAILED;
	status = targets_visit(arguments, reload_one, (void *)arguments, &visited);
	if (status == EXIT_DONE && !visited)
		return fail(EXIT_FAILED, "no filter is loaded; run `bloomxdp load IFACE LIST`");
	return status;
}
