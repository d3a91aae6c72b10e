// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/show.h"
#include "cli/targets.h"
#include "commands/commands.h"
#include "kernel/counters.h"
#include "state/rollback.h"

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

static cJSON *add_bloom(cJSON *parent, const char *key, const struct bloom_size *bloom)
{
	cJSON *object = must(cJSON_AddObjectToObject(parent, key));

	json_add_count(object, "keys", bloom->keys);
	json_add_count(object, "bits", bloom->words * 64);
	json_add_count(object, "hashes", bloom->hashes);
	must(cJSON_AddNumberToObject(object, "predicted_rate", bloom_predicted_rate(bloom)));
	return object;
}

static void add_hooks(cJSON *object, const struct filter *filter)
{
	static const enum hook order[] = { HOOK_XDP, TC_INGRESS, TC_EGRESS };
	cJSON *hooks = json_add_array(object, "hooks");
	unsigned int attached = hooks_attached(filter);

	for (size_t at = 0; at < ARRAY_SIZE(order); at++)
		if (attached & 1 << order[at])
			cJSON_AddItemToArray(hooks, must(cJSON_CreateString(hook_name(order[at]))));
}

static void add_options(cJSON *object, const struct options *options)
{
	must(cJSON_AddBoolToObject(object, "outbound", options->outbound));
	must(cJSON_AddBoolToObject(object, "allow_replies", options->allow_replies));
	must(cJSON_AddBoolToObject(object, "silent", options->silent));
	must(cJSON_AddBoolToObject(object, "bogons", options->bogons));
	must(cJSON_AddNumberToObject(object, "approximate", options->approximate));
	json_add_count(object, "mark", options->mark);
}

static void print_heading(const struct filter *filter, const struct options *options)
{
	__cleanup_free char *mark = format_string(", --mark %#x", options->mark);

	if (!hooks_enforcing(filter)) {
		say("%s: NOT ATTACHED", filter->name);
		return;
	}
	say("%s: attached, %s%s%s%s%s%s", filter->name, hooks_text(filter).text,
	    options->outbound ? ", --outbound" : "",
	    options->allow_replies ? ", --allow-replies" : "", options->bogons ? ", --bogons" : "",
	    options->silent ? ", --silent" : "", options->mark ? mark : "");
}

static void add_json(const struct filter *filter, const struct state *state,
		     const struct observation *seen, cJSON *object)
{
	const struct snapshot *snapshot = &state->snapshot;
	const struct record *record = &state->record;
	bool attached = hooks_enforcing(filter);
	int64_t due_ms = rollback_due_ms(filter->name);
	cJSON *lists;

	must(cJSON_AddBoolToObject(object, "attached", attached));
	json_add_text(object, "mode", attached ? mode_name(hooks_mode(filter)) : NULL);
	add_hooks(object, filter);
	add_options(object, &record->options);
	json_add_text(object, "rolls_back", due_ms ? text_time(due_ms / 1000).text : NULL);
	json_add_count(object, "kernel_bytes", filter_kernel_bytes(filter));
	json_add_text(object, "last_reload", text_time(record->time).text);
	must(cJSON_AddNumberToObject(add_bloom(object, "bloom", &record->blooms.addresses),
				     "observed_rate", observed_rate(seen)));
	if (record->blooms.names.keys)
		add_bloom(object, "name_bloom", &record->blooms.names);
	if (record->blooms.approximate.words)
		add_bloom(object, "approximate_bloom", &record->blooms.approximate);
	lists = json_add_array(object, "lists");
	array_for_each(list, &snapshot->lists, const struct list)
		json_add_text(report_list_json(lists, list), "updated",
			      text_time(list->info.updated).text);
	report_spared_json(object, snapshot, &snapshot->extras[EXTRA_SPARED]);
}

static void print_bloom(const char *label, const struct bloom_size *bloom, const char *remark)
{
	say("  %-14s %s bits, %lu hashes, %s %s; false positives %.3g%% predicted%s", label,
	    text_count(bloom->words * 64).text, bloom->hashes, text_count(bloom->keys).text,
	    plural(bloom->keys, "key", "keys"), 100 * bloom_predicted_rate(bloom), remark);
}

static void print_text(const struct filter *filter, const struct state *state,
		       const struct observation *seen)
{
	const struct snapshot *snapshot = &state->snapshot;
	const struct record *record = &state->record;
	__cleanup_free char *observed =
		format_string(", %.3g%% observed, none dropped", 100 * observed_rate(seen));

	print_heading(filter, &record->options);
	report_rollback(filter->name);
	say("  last reload    %s", text_time(record->time).text);
	say("  kernel memory  %s", text_bytes(filter_kernel_bytes(filter)).text);
	print_bloom("address Bloom", &record->blooms.addresses, observed);
	if (record->blooms.names.keys)
		print_bloom("name Bloom", &record->blooms.names, ", none dropped");
	if (record->blooms.approximate.words)
		print_bloom("approximate", &record->blooms.approximate, ", all dropped");
	array_for_each(list, &snapshot->lists, const struct list)
		report_list(list, "  ");
	report_spared(snapshot, &snapshot->extras[EXTRA_SPARED]);
	report_surroundings(filter->name);
}

static int show_status(const struct filter *filter, const struct state *state, cJSON *object)
{
	struct observation seen = {};
	int error = hooks_enforcing(filter) ? observe(filter, &seen) : 0;

	if (error)
		return error;
	if (object)
		add_json(filter, state, &seen, object);
	else
		print_text(filter, state, &seen);
	return hooks_enforcing(filter) ? 0 : target_report_gone(filter);
}

enum exit_status command_status(const struct arguments *arguments)
{
	return show_interfaces(arguments, show_status);
}
