// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/commands.h"
#include "cli/targets.h"

static bool is_known(const struct filter *filter)
{
	__cleanup_array struct array names = state_interfaces();

	array_for_each(name, &names, const struct interface_name)
		if (!strcmp(name->text, filter->name))
			return true;
	return false;
}

static enum exit_status unload_one(struct filter *filter, void *unused)
{
	(void)unused;
	if (!is_known(filter))
		return fail(EXIT_FAILED, "%s has no filter; `bloomxdp status` lists those that do",
			    filter->name);
	if (state_settle(filter) || hooks_detach(filter))
		return EXIT_FAILED;
	if (filter_remove(filter) || state_remove(filter))
		return EXIT_IN_PART;
	say("%s: unloaded", filter->name);
	return EXIT_DONE;
}

enum exit_status command_unload(const struct arguments *arguments)
{
	__cleanup_fd int lock = state_lock();
	enum exit_status status;
	size_t visited;

	if (lock < 0)
		return EXIT_FAILED;
	status = targets_visit(arguments, unload_one, NULL, &visited);
	if (status == EXIT_DONE && !visited)
		say("no filter is loaded");
	return status;
}
