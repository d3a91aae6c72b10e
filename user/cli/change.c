// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/change.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/progress.h"
#include "cli/judging.h"
#include "cli/report.h"
#include "cli/without.h"
#include "host/lifelines.h"
#include "kernel/bpffs.h"
#include "kernel/image_map.h"
#include "state/deploy.h"
#include "state/rollback.h"

static int read_lists(struct change *change, enum change_kind kind,
		      const struct arguments *arguments, const struct state *previous)
{
	struct snapshot *snapshot = &change->next.snapshot;
	struct array *sources = &snapshot->extras[EXTRA_SOURCES];
	__cleanup_array struct array remembered =
		without_sources(arguments->without, &previous->snapshot.extras[EXTRA_SOURCES]);
	int error;

	change->gathering = (struct gathering){ snapshot, &previous->snapshot, arguments->force,
						.blame = blame_own_filter };
	array_append(sources, arguments->sources.data, arguments->sources.bytes);
	if (kind == CHANGE_RELOAD)
		sources_keep_other_kinds(sources, &remembered);
	if (!sources->bytes)
		return fail(-EINVAL, "that would leave no list; `bloomxdp unload` stops filtering");
	error = lists_gather(&change->gathering, sources);
	array_for_each(source, sources, struct source)
		source->is_fresh = false;
	return error;
}

/*
 * `--force` is also how a suspicious list is accepted, which must not cut its user off. So unless
 * `any_entry` is set, it blocks an SSH client only if a local file names that address alone.
 */
static bool force_blocks(const struct snapshot *snapshot, const struct hole *hole, bool any_entry)
{
	struct span client = hole_span(hole), entry;

	array_for_each(list, &snapshot->lists, const struct list) {
		uint32_t line = list_find_address(list, &client, &entry);

		if (!line || list->info.action != ACTION_DROP ||
		    !(any_entry || (!list->info.remote && entry.first == entry.last)))
			continue;
		warn("warning: %s:%u lists your SSH client %s, and --force does not spare it",
		     list_name(list), line, span_text(&client).text);
		return true;
	}
	return false;
}

static void give_up_ssh_clients(struct snapshot *snapshot, bool any_entry)
{
	struct array *lifelines = &snapshot->extras[EXTRA_LIFELINES], kept = {};

	array_for_each(hole, lifelines, const struct hole)
		if (hole->reason != SPARE_SSH_CLIENT || !force_blocks(snapshot, hole, any_entry))
			*array_push(&kept, struct hole) = *hole;
	array_free(lifelines);
	*lifelines = kept;
}

static int compile(struct change *change)
{
	struct snapshot *snapshot = &change->next.snapshot;
	struct array *holes = &snapshot->extras[EXTRA_SPARED];
	struct record *record = &change->next.record;
	__cleanup_compiled struct compiled compiled = {};
	int error;

	*holes = holes_make(&snapshot->extras[EXTRA_LIFELINES], record->options.bogons);
	error = image_compile(&compiled, snapshot, holes, record->options.approximate);
	if (error || bpffs_prepare())
		return error ?: -EIO;
	record->blooms = compiled.blooms;
	change->image_fd = image_map_create(compiled.builder.image, compiled.builder.bytes);
	return MIN(change->image_fd, 0);
}

static int find_lifelines(struct change *change, const struct state *previous)
{
	return lifelines_find(&change->next.snapshot.extras[EXTRA_LIFELINES],
			      &previous->snapshot.extras[EXTRA_LIFELINES]);
}

int change_prepare(struct change *change, enum change_kind kind, const struct arguments *arguments,
		   const struct state *previous)
{
	int error =
		read_lists(change, kind, arguments, previous) ?: find_lifelines(change, previous);
	struct options remembered =
		kind == CHANGE_LOAD ? (struct options){} : previous->record.options;

	if (error)
		return error;
	if (arguments->force)
		give_up_ssh_clients(&change->next.snapshot,
				    kind == CHANGE_LOAD && !change->gathering.overrode_guard);
	change->next.record.options = arguments_options(arguments, remembered);
	change->rollback_ms = arguments->rollback_ms;
	return compile(change);
}

int change_prepare_saved(struct change *change, const struct state *saved)
{
	const struct array *sources = &saved->snapshot.extras[EXTRA_SOURCES];
	struct snapshot *snapshot = &change->next.snapshot;

	array_for_each(list, &saved->snapshot.lists, const struct list)
		*array_push(&snapshot->lists, struct list) = list_borrow(list);
	snapshot->extras[EXTRA_SOURCES] = array_borrow(sources->data, sources->bytes);
	change->next.record.options = saved->record.options;
	return find_lifelines(change, saved) ?: compile(change);
}

static bool changes_nothing(const struct state *next, const struct filter *filter,
			    const struct state *previous)
{
	const struct array *extras = next->snapshot.extras, *before = previous->snapshot.extras;
	struct array options = array_borrow(&next->record.options, sizeof(struct options));
	struct array old_options = array_borrow(&previous->record.options, sizeof(struct options));

	return hooks_enforcing(filter) &&
	       snapshot_same_entries(&next->snapshot, &previous->snapshot) &&
	       array_equal(&options, &old_options) &&
	       array_equal(&extras[EXTRA_SPARED], &before[EXTRA_SPARED]);
}

enum exit_status change_deploy(struct change *change, struct filter *filter,
			       const struct state *previous)
{
	const struct snapshot *snapshot = &change->next.snapshot;
	int result;

	progress("%s: saving and attaching", filter->name);
	result = deploy(filter, &change->next, previous, change->image_fd);
	if (result < 0)
		return EXIT_FAILED;
	say("%s: enforcing %s (%s, %s)", filter->name, report_totals(snapshot).text,
	    hooks_text(filter).text, text_bytes(filter_kernel_bytes(filter)).text);
	report_left_lists(snapshot, &previous->snapshot);
	report_spared_briefly(snapshot, &snapshot->extras[EXTRA_SPARED]);
	report_cautions(snapshot);
	report_surroundings(filter->name);
	return result || change->gathering.failures ? EXIT_IN_PART : EXIT_DONE;
}

enum exit_status change_apply(struct change *change, struct filter *filter,
			      const struct state *previous)
{
	int64_t was_due_ms = rollback_due_ms(filter->name);
	enum exit_status status = EXIT_FAILED;

	if (change->gathering.failures && changes_nothing(&change->next, filter, previous)) {
		/* Lists that were read and are the same still have their time of update saved. */
		if (change->gathering.successes)
			deploy(filter, &change->next, previous, change->image_fd);
		return fail(EXIT_FAILED, "%s: nothing changed; still enforcing %s", filter->name,
			    report_totals(&change->next.snapshot).text);
	}
	if (!change->rollback_ms ||
	    !rollback_arm(filter->name, clock_ms(CLOCK_REALTIME) + change->rollback_ms))
		status = change_deploy(change, filter, previous);
	/*
	 * The earlier timer may have seen its time replaced, so one for a moment sooner takes over.
	 */
	if (status == EXIT_FAILED && change->rollback_ms && was_due_ms)
		rollback_arm(filter->name, was_due_ms - 1);
	else if (status == EXIT_FAILED && change->rollback_ms)
		rollback_disarm(filter->name);
	if (status != EXIT_FAILED)
		report_rollback(filter->name);
	return status;
}

void change_free(struct change *change)
{
	state_free(&change->next);
	close_fd(&change->image_fd);
}
