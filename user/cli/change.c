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

static bool names_alone(const struct list *list, const struct hole *hole)
{
	const struct array *hosts = &list->parts[PART_HOSTS4 + hole->family];
	struct record_shape shape = host_shape(hole->family);
	size_t count = records_up_to(hosts, shape, hole->first);

	return count &&
	       record_key((char *)hosts->data + (count - 1) * shape.size, shape) == hole->first;
}

/*
 * `reload --force` is also how a shrunken list is accepted, which must not cut its user off. So it
 * blocks the SSH client only if a local file names that address alone.
 */
static bool means_to_block_ssh(const struct snapshot *snapshot, enum change_kind kind)
{
	array_for_each(hole, &snapshot->extras[EXTRA_LIFELINES], const struct hole)
		array_for_each(list, &snapshot->lists, const struct list)
			if (hole->reason == SPARE_SSH_CLIENT && list->info.action == ACTION_DROP &&
			    !list->info.remote && names_alone(list, hole))
				return true;
	return kind == CHANGE_LOAD;
}

int change_prepare(struct change *change, enum change_kind kind, const struct arguments *arguments,
		   const struct state *previous)
{
	struct snapshot *snapshot = &change->next.snapshot;
	struct array *lifelines = &snapshot->extras[EXTRA_LIFELINES];
	struct record *record = &change->next.record;
	__cleanup_compiled struct compiled compiled = {};
	int error = read_lists(change, kind, arguments, previous);

	error = error ?: lifelines_find(lifelines, &previous->snapshot.extras[EXTRA_LIFELINES]);
	if (error)
		return error;
	if (arguments->force && means_to_block_ssh(snapshot, kind))
		lifelines_forget(lifelines, SPARE_SSH_CLIENT);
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

void change_free(struct change *change)
{
	state_free(&change->next);
	close_fd(&change->image_fd);
}
