// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/commands.h"
#include "cli/show.h"
#include "image/bloom_size.h"
#include "kernel/counters.h"

/* The Bloom filter's record since the last reload. */
struct observation {
	uint64_t unlisted;
	uint64_t false_positives;
};

static int observe(const struct filter *filter, struct observation *seen)
{
	struct counters totals;
	int error = counters_read(filter, &totals);

	seen->unlisted = counters_unlisted(&totals) - filter->control.unlisted_before;
	seen->false_positives =
		totals.bloom_false_positives - filter->control.false_positives_before;
	return error;
}

static double observed_rate(const struct observation *seen)
{
	return seen->unlisted ? (double)seen->false_positives / (double)seen->unlisted : 0;
}

static double predicted_rate(const struct bloom_size *bloom)
{
	return bloom_predicted_rate(bloom->keys, bloom->words, bloom->hashes);
}

static void add_json(const struct filter *filter, const struct state *state,
		     const struct observation *seen, json_t *object)
{
	const struct snapshot *snapshot = &state->snapshot;
	const struct bloom_size *bloom = &state->record.bloom;
	bool attached = hooks_enforcing(filter);
	json_t *lists = json_array();

	array_for_each(list, &snapshot->lists, const struct list)
		json_array_append_new(lists, report_list_json(list));
	json_object_update_new(
		object,
		json_pack("{sb ss? sb sI ss s{sI sI sI sf sf} so so}", "attached", attached, "mode",
			  attached ? mode_name(hooks_mode(filter)) : NULL, "bogons",
			  state->record.options.bogons, "kernel_bytes",
			  (json_int_t)filter_kernel_bytes(filter), "last_reload",
			  text_time(state->record.time).text, "bloom", "keys",
			  (json_int_t)bloom->keys, "bits", (json_int_t)bloom->words * 64, "hashes",
			  (json_int_t)bloom->hashes, "predicted_rate", predicted_rate(bloom),
			  "observed_rate", observed_rate(seen), "lists", lists, "spared",
			  report_spared_json(snapshot, &snapshot->extras[EXTRA_SPARED])));
}

static void print_text(const struct filter *filter, const struct state *state,
		       const struct observation *seen)
{
	const struct snapshot *snapshot = &state->snapshot;
	const struct bloom_size *bloom = &state->record.bloom;

	if (hooks_enforcing(filter))
		say("%s: attached, %s XDP%s", filter->name, mode_name(hooks_mode(filter)),
		    state->record.options.bogons ? ", --bogons" : "");
	else
		say("%s: NOT ATTACHED", filter->name);
	say("  last reload    %s", text_time(state->record.time).text);
	say("  kernel memory  %s", text_bytes(filter_kernel_bytes(filter)).text);
	say("  Bloom filter   %s bits and %lu hashes for %s single %s",
	    text_count(bloom->words * 64).text, bloom->hashes, text_count(bloom->keys).text,
	    plural(bloom->keys, "address", "addresses"));
	say("  false positives, all caught by the exact table: %.3g%% predicted, %.3g%% observed in %s packets",
	    100 * predicted_rate(bloom), 100 * observed_rate(seen),
	    text_count(seen->unlisted).text);
	array_for_each(list, &snapshot->lists, const struct list)
		say("  %-5s %s: %s", action_name(list->info.action), list_name(list),
		    report_list_contents(list).text);
	report_spared(snapshot, &snapshot->extras[EXTRA_SPARED]);
}

static int show_status(const struct filter *filter, const struct state *state, json_t *object)
{
	struct observation seen = {};
	int error = hooks_enforcing(filter) ? observe(filter, &seen) : 0;

	if (error)
		return error;
	if (object)
		add_json(filter, state, &seen, object);
	else
		print_text(filter, state, &seen);
	if (!hooks_enforcing(filter))
		return fail(-ENODEV,
			    "the filter on %s has gone; `bloomxdp reload %s` attaches it again",
			    filter->name, filter->name);
	return 0;
}

enum exit_status command_status(const struct arguments *arguments)
{
	return show_interfaces(arguments, show_status);
}
