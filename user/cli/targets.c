// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/targets.h"

#include "base/log.h"
#include "kernel/bpffs.h"

/* Pins whose interface has gone, as with its namespace, are anyone's to reuse. */
static bool runs_elsewhere(const struct filter *filter)
{
	return filter_is_foreign(filter) && hooks_ifindex(filter);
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

		if (!error && runs_elsewhere(&filter))
			continue;
		results[error ? EXIT_FAILED : visit(&filter, context)]++;
		++*visited;
	}
	if (results[EXIT_DONE] == *visited)
		return EXIT_DONE;
	return results[EXIT_FAILED] == *visited ? EXIT_FAILED : EXIT_IN_PART;
}

int target_state(struct state *state, const struct filter *filter, enum snapshot_checks checks)
{
	int error;

	if (filter_is_foreign(filter))
		return fail(
			-EEXIST,
			"the filter of %s was for another network namespace; run `bloomxdp unload %s` or `bloomxdp load %s LIST`",
			filter->name, filter->name, filter->name);
	error = state_open(state, filter, checks);
	if (error || state->record.generation)
		return error;
	return fail(-ENOENT, "%s %s; run `bloomxdp load %s LIST`", filter->name,
		    hooks_ifindex(filter) ? "has a filter whose saved state is missing" :
					    "has no filter",
		    filter->name);
}

int target_report_gone(const struct filter *filter)
{
	return fail(-ENODEV, "the filter on %s has gone; `bloomxdp reload %s` attaches it again",
		    filter->name, filter->name);
}
