// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/targets.h"
#include "commands/commands.h"
#include "state/bans.h"

static enum exit_status unload_one(struct filter *filter, __maybe_unused void *unused)
{
	__cleanup_array struct array names = state_interfaces();

	array_for_each(name, &names, const struct interface_name)
		if (!strcmp(name->text, filter->name))
			return target_unload(filter);
	return fail(EXIT_FAILED, "%s has no filter; `bloomxdp status` lists those that do",
		    filter->name);
}

static void mention_bans(void)
{
	size_t bans;

	if (!bans_count(&bans) && bans)
		say("  kept %s %s; `bloomxdp bans` lists them", text_count(bans).text,
		    plural(bans, "ban", "bans"));
}

enum exit_status command_unload(const struct arguments *arguments)
{
	struct arguments sweeping = *arguments;
	enum exit_status status;

	sweeping.sweep = true;
	status = targets_change(&sweeping, unload_one, NULL, "no filter is loaded");
	if (status == EXIT_DONE)
		mention_bans();
	return status;
}
