// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/change.h"

#include "base/log.h"
#include "cli/report.h"
#include "host/lifelines.h"
#include "kernel/bpffs.h"
#include "kernel/image_map.h"
#include "lists/gather.h"
#include "state/deploy.h"

static int read_lists(struct change *change, enum change_kind kind,
		      const struct arguments *arguments, const struct state *previous)
{
	struct snapshot *snapshot = &change->next.snapshot;
	struct array *sources = &snapshot->extras[EXTRA_SOURCES];
	int error;

	array_append(sources, arguments->sources.data, arguments->sources.bytes);
	if (kind == CHANGE_RELOAD)
		sources_keep_other_kinds(sources, &previous->snapshot.extras[EXTRA_SOURCES]);
	error = lists_gather(snapshot, sources, &previous->snapshot);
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

int change_prepare(struct change *change, enum change_kind kind, const struct arguments *arguments,
		   const struct state *previous)
{
	struct snapshot *snapshot = &change->next.snapshot;
	struct array *lifelines = &snapshot->extras[EXTRA_LIFELINES];
	struct record *record = &change->next.record;
	__cleanup_compiled struct compiled compiled = {};
	int error = read_lists(change, kind, arguments, previous);

	error = error ?: lifelines_find(lifelines, &change->saved_lifelines);
	if (error)
		return error;
	if (arguments->force)
		give_up_ssh_clients(snapshot, kind == CHANGE_LOAD);
	record->options = kind == CHANGE_LOAD ?
				  arguments->options :
				  arguments_options(arguments, previous->record.options);
	snapshot->extras[EXTRA_SPARED] = holes_make(lifelines, record->options.bogons);
	error = image_compile(&compiled, snapshot, &snapshot->extras[EXTRA_SPARED]) ?:
										      bpffs_prepare();
	if (error)
		return error;
	record->bloom = compiled.bloom;
	change->image_fd = image_map_create(compiled.builder.image, compiled.builder.bytes);
	return MIN(change->image_fd, 0);
}

enum exit_status change_apply(struct change *change, struct filter *filter,
			      const struct state *previous)
{
	const struct snapshot *snapshot = &change->next.snapshot;
	int result = deploy(filter, &change->next, previous, change->image_fd);
	uint64_t entries = snapshot_entries(snapshot), lists = snapshot_count(snapshot);

	if (result < 0)
		return EXIT_FAILED;
	say("%s: enforcing %s %s from %lu %s (%s XDP, %s)", filter->name, text_count(entries).text,
	    plural(entries, "entry", "entries"), lists, plural(lists, "list", "lists"),
	    mode_name(hooks_mode(filter)), text_bytes(filter_kernel_bytes(filter)).text);
	report_spared(snapshot, &snapshot->extras[EXTRA_SPARED]);
	return result || change->in_part ? EXIT_IN_PART : EXIT_DONE;
}

void change_inherit_lifelines(struct change *change, const struct state *previous)
{
	const struct array *saved = &previous->snapshot.extras[EXTRA_LIFELINES];

	array_append(&change->saved_lifelines, saved->data, saved->bytes);
}

void change_free(struct change *change)
{
	array_free(&change->saved_lifelines);
	state_free(&change->next);
	close_fd(&change->image_fd);
}
