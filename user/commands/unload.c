// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/targets.h"
#include "commands/commands.h"

static enum exit_status unload_one(struct filter *filter, __maybe_unused void *unused)
{
	__cleanup_array struct array names = state_interfaces();

	array_for_each(name, &names, const struct interface_name)
		if (!strcmp(name->text, filter->name))
			return target_unload(filter);
	return fail(EXIT_FAILED, "%s has no filter; `bloomxdp status` lists those that do",
		    filter->name);
}

enum exit_status command_unload(const struct arguments *arguments)
{
	struct arguments sweeping = *arguments;

	sweeping.sweep = true;
	return targets_change(&sweeping, unload_one, NULL, "no filter is loaded");
}
