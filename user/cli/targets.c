// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/targets.h"

#include "base/log.h"
#include "kernel/bpffs.h"
#include "state/generation.h"
#include "state/rollback.h"

/* Pins whose interface has gone, as with its namespace, are anyone's to reuse. */
static bool runs_elsewhere(const struct filter *filter)
{
	return filter_is_foreign(filter) && hooks_alive(filter);
}

static int refuse_foreign(const struct filter *filter)
{
	return fail(
		-EEXIST,
		"%s of another network namespace has a filter; to filter this one too, give it its own BLOOMXDP_PIN_DIR and BLOOMXDP_STATE_DIR",
		filter->name);
}

int target_open(struct filter *filter, const char *name)
{
	return filter_open(filter, name) ?: (runs_elsewhere(filter) ? refuse_foreign(filter) : 0);
}

enum exit_status targets_visit(const struct arguments *arguments, target_fn visit, void *context,
			       size_t *visited)
{
	__cleanup_array struct array all = state_interfaces();
	bool named = arguments->interfaces.bytes;
	size_t results[EXIT_IN_PART + 1] = {};

	*visited = 0;
	if (bpffs_check_visible())
		return EXIT_FAILED;
	array_for_each(name, named ? &arguments->interfaces : &all, const struct interface_name) {
		__cleanup_filter struct filter filter = {};
		int error =
			named ? target_open(&filter, name->text) : filter_open(&filter, name->text);

		/*
		 * A first load that was killed leaves pins, and perhaps idle stubs, but no filter.
		 */
		if (!error && (runs_elsewhere(&filter) ||
			       !(named || arguments->sweep || state_exists(&filter))))
			continue;
		results[error ? EXIT_FAILED : visit(&filter, context)]++;
		++*visited;
	}
	if (results[EXIT_DONE] == *visited)
		return EXIT_DONE;
	return results[EXIT_FAILED] == *visited ? EXIT_FAILED : EXIT_IN_PART;
}

enum exit_status targets_change(const struct arguments *arguments, target_fn visit, void *context,
				const char *if_none)
{
	__cleanup_fd int lock = state_lock();
	size_t visited = 0;
	enum exit_status status =
		lock < 0 ? EXIT_FAILED : targets_visit(arguments, visit, context, &visited);

	if (status == EXIT_DONE && !visited && if_none)
		say("%s", if_none);
	return status;
}

/* One commit stops every hook at once, so that a kill leaves the whole filter or none of it. */
enum exit_status target_unload(struct filter *filter)
{
	struct control off = filter->control;

	off.side = !off.side;
	off.generation = 0;
	if (state_settle(filter) ||
	    (filter_is_whole(filter) && !filter_is_foreign(filter) &&
	     (generation_release_rest(filter) || filter_commit(filter, off))))
		return EXIT_FAILED;
	if (hooks_detach(filter, ALL_HOOKS) || state_remove(filter) ||
	    rollback_disarm(filter->name) || filter_remove(filter))
		return fail(EXIT_IN_PART,
			    "%s is no longer filtered; run `bloomxdp unload %s` again to tidy up",
			    filter->name, filter->name);
	say("%s: unloaded", filter->name);
	return EXIT_DONE;
}

int target_refuse_foreign(const struct filter *filter)
{
	if (!filter_is_foreign(filter))
		return 0;
	return fail(
		-EEXIST,
		"the filter of %s was for another network namespace; run `bloomxdp unload %s` or `bloomxdp load %s LIST`",
		filter->name, filter->name, filter->name);
}

int target_state(struct state *state, const struct filter *filter, enum snapshot_checks checks)
{
	int error = target_refuse_foreign(filter) ?: state_open(state, filter, checks);

	if (error || state->record.generation)
		return error;
	return fail(-ENOENT, "%s %s; run `bloomxdp load %s LIST`", filter->name,
		    hooks_enforcing(filter) ? "has a filter whose saved state is missing" :
					      "has no filter",
		    filter->name);
}

int target_report_gone(const struct filter *filter)
{
	return fail(-ENODEV, "the filter on %s has gone; `bloomxdp reload %s` attaches it again",
		    filter->name, filter->name);
}
