// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/judging.h"

#include "base/clock.h"
#include "base/log.h"
#include "cli/targets.h"
#include "host/lifelines.h"
#include "kernel/bpffs.h"
#include "kernel/image_map.h"
#include "state/bans.h"

#define MAX_RACES 20

static void set_judge(struct judging *judging, const struct image *image)
{
	const struct snapshot *snapshot = &judging->state.snapshot;

	judging->judge = (struct judge){ image,
					 snapshot,
					 &snapshot->extras[EXTRA_SPARED],
					 tag_order_of(snapshot),
					 bans_in(&judging->bans),
					 clock_ms(CLOCK_REALTIME) };
}

/* -EAGAIN if a reload came between reading the generation and opening its parts. */
static int open_generation(struct judging *judging, const char *name)
{
	__cleanup_filter struct filter filter = {};
	int error =
		filter_open(&filter, name) ?: target_state(&judging->state, &filter, CHECK_SUMMARY);

	if (error)
		return error;
	if (!hooks_enforcing(&filter))
		return target_report_gone(&filter);
	if (judging->state.record.generation != filter.control.generation)
		return -EAGAIN;
	error = bans_open(&judging->bans) ?:
			image_map_view(filter.control.image_id, &judging->mapping);
	set_judge(judging, judging->mapping.data);
	return error == -ENOENT ? -EAGAIN : error;
}

int judging_from_filter(struct judging *judging, const struct filter *filter)
{
	if (bans_bring_in_step())
		return -EIO;
	for (int race = 0; race < MAX_RACES; race++) {
		int error = open_generation(judging, filter->name);

		if (error != -EAGAIN)
			return error;
		judging_free(judging);
	}
	return fail(-ESTALE,
		    "the saved state of %s is not what the kernel runs; run `bloomxdp reload %s`",
		    filter->name, filter->name);
}

int judging_from_lists(struct judging *judging, const struct arguments *arguments,
		       struct gathering *gathering)
{
	static const struct snapshot none;
	struct snapshot *snapshot = &judging->state.snapshot;
	struct array *holes = &snapshot->extras[EXTRA_SPARED],
		     *lifelines = &snapshot->extras[EXTRA_LIFELINES];
	int error;

	gathering->snapshot = snapshot;
	gathering->previous = &none;
	error = lists_gather(gathering, &arguments->sources) ?:
			lifelines_find(lifelines, &none.extras[EXTRA_LIFELINES]);
	if (error)
		return error;
	*holes = holes_make(lifelines, arguments->options.bogons);
	error = image_compile(&judging->compiled, snapshot, holes, arguments->options.approximate);
	set_judge(judging, judging->compiled.builder.image);
	return error;
}

void judging_free(struct judging *judging)
{
	state_free(&judging->state);
	compiled_free(&judging->compiled);
	snapshot_free(&judging->bans);
	map_unview(&judging->mapping);
	*judging = (struct judging){};
}

struct inquiry {
	struct query query;
	const struct array *peers;
	struct failure *failure;
	bool blamed;
};

static enum exit_status ask_filter(struct filter *filter, void *context)
{
	__cleanup_judging struct judging judging = {};
	struct inquiry *inquiry = context;
	size_t used = strlen(inquiry->failure->cause);
	__cleanup_free char *entry = NULL;
	struct answer answer;

	if (inquiry->blamed || !hooks_enforcing(filter) || judging_from_filter(&judging, filter))
		return EXIT_DONE;
	answer = explain(&judging.judge, &inquiry->query);
	array_for_each(peer, inquiry->peers, const struct span)
		if (answer.verdict != VERDICT_DROP)
			answer = explain_address(&judging.judge, peer);
	inquiry->blamed = answer.verdict == VERDICT_DROP && (answer.cause.list || answer.ban);
	if (inquiry->blamed) {
		__cleanup_free char *place =
			answer.ban ? copy_string("a ban") :
				     format_string("at %s:%u", list_name(answer.cause.list),
						   answer.cause.line);

		entry = citation_entry(&answer.cause);
		snprintf(
			inquiry->failure->cause + used, sizeof(inquiry->failure->cause) - used,
			"; bloomxdp's own filter on %s blocks that server (%s, %s), which an --allow list would lift",
			filter->name, entry, place);
	}
	return EXIT_DONE;
}

void blame_own_filter(const char *url, const struct array *peers, struct failure *failure)
{
	struct inquiry inquiry = { .peers = peers, .failure = failure };
	size_t visited;

	query_parse(&inquiry.query, url, strlen(url));
	if (!geteuid() && !access(bpffs_root(), F_OK))
		targets_visit(&(struct arguments){}, ask_filter, &inquiry, &visited);
}
