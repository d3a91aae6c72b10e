// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Going back to the last confirmed state: at boot, on request, or when a change's time is up. */
#include <syslog.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/change.h"
#include "cli/targets.h"
#include "commands/commands.h"
#include "state/rollback.h"

#define TIMER_POLL_MS 200
#define RETRY_SECONDS 5
#define MAX_TRIES 60

static enum exit_status restore_one(struct filter *filter, void *arguments)
{
	__cleanup_state struct state confirmed = {}, previous = {};
	__cleanup_change struct change change = CHANGE_INIT;
	bool was_pending = rollback_due_ms(filter->name);
	struct interface interface;
	enum exit_status status;

	if (state_settle(filter) || target_refuse_foreign(filter) ||
	    rollback_open_confirmed(&confirmed, filter))
		return EXIT_FAILED;
	if (!confirmed.record.generation)
		return was_pending ? target_unload(filter) :
				     fail(EXIT_FAILED,
					  "%s has no saved filter; run `bloomxdp load %s LIST`",
					  filter->name, filter->name);
	/* At boot an interface may come later, and its own unit then restores it. */
	if (!((const struct arguments *)arguments)->interfaces.bytes &&
	    !if_nametoindex(filter->name))
		return fail(EXIT_IN_PART, "%s is not there yet; restore it when it is",
			    filter->name);
	if (hooks_find_interface(filter, &interface) || change_prepare_saved(&change, &confirmed) ||
	    state_open_to_replace(&previous, filter, CHECK_SUMMARY))
		return EXIT_FAILED;
	status = change_deploy(&change, filter, &previous);
	if (status != EXIT_FAILED && was_pending && rollback_disarm(filter->name))
		return EXIT_IN_PART;
	return status;
}

enum exit_status command_restore(const struct arguments *arguments)
{
	return targets_change(arguments, restore_one, (void *)arguments, "no filter is saved");
}

static enum exit_status confirm_one(struct filter *filter, void *confirmed)
{
	int error;

	if (!rollback_due_ms(filter->name))
		return EXIT_DONE;
	error = rollback_disarm(filter->name);
	if (error && rollback_due_ms(filter->name))
		return EXIT_FAILED;
	say("%s: confirmed", filter->name);
	*(bool *)confirmed = true;
	return error ? EXIT_IN_PART : EXIT_DONE;
}

enum exit_status command_confirm(const struct arguments *arguments)
{
	bool confirmed = false;
	enum exit_status status = targets_change(arguments, confirm_one, &confirmed, NULL);

	if (status == EXIT_DONE && !confirmed)
		return fail(
			EXIT_FAILED,
			"no change awaits confirming; if its time ran out, it has been rolled back");
	return status;
}

/*
 * Returns 1 while the change is still to be undone. Taking the lock waits for the arming command.
 */
static int check_timer(const struct arguments *arguments, int64_t due_ms, bool is_up)
{
	const struct interface_name *name = arguments->interfaces.data;
	__cleanup_fd int lock = state_lock();
	size_t visited;

	if (rollback_due_ms(name->text) != due_ms)
		return 0;
	if (!is_up || lock < 0 ||
	    targets_visit(arguments, restore_one, (void *)arguments, &visited) == EXIT_FAILED)
		return 1;
	syslog(LOG_WARNING, "%s: a change was not confirmed in time, and has been rolled back",
	       name->text);
	return 0;
}

enum exit_status command_rollback_timer(const struct arguments *arguments)
{
	const struct interface_name *name = arguments->interfaces.data;
	int64_t due_ms, end_ms;

	if (!name || !arguments->words.bytes)
		return EXIT_USAGE;
	due_ms = strtoll(*(const char **)arguments->words.data, NULL, 10);
	end_ms = clock_ms(CLOCK_BOOTTIME) + due_ms - clock_ms(CLOCK_REALTIME);
	if (!check_timer(arguments, due_ms, false))
		return EXIT_DONE;
	while (clock_ms(CLOCK_BOOTTIME) < end_ms && rollback_due_ms(name->text) == due_ms)
		usleep(TIMER_POLL_MS * 1000);
	for (int tries = 0; tries < MAX_TRIES; tries++, sleep(RETRY_SECONDS))
		if (!check_timer(arguments, due_ms, true))
			return EXIT_DONE;
	syslog(LOG_ERR, "%s: cannot roll back; `bloomxdp restore %s` says why", name->text,
	       name->text);
	return EXIT_FAILED;
}
