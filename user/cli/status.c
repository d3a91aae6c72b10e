// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/commands.h"
#include "cli/show.h"
#include "cli/targets.h"
#include "kernel/counters.h"
#include "kernel/tc.h"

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

static void add_json(const struct filter *filter, const struct state *state,
		     const struct observation *seen, cJSON *object)
{
	const struct snapshot *snapshot = &state->snapshot;
	const struct record *record = &state->record;
	bool attached = hooks_enforcing(filter);
	cJSON *lists, *hooks;

	must(cJSON_AddBoolToObject(object, "attached", attached));
	json_add_text(object, "mode", attached ? mode_name(hooks_mode(filter)) : NULL);
	hooks = json_add_array(object, "hooks");
	if (hooks_have_xdp(filter))
		cJSON_AddItemToArray(hooks, cJSON_CreateString("xdp"));
	for (enum tc_hook hook = 0; hooks_have_xdp(filter) && hook < TC_HOOK_COUNT; hook++)
		if (tc_attached(filter, hooks_ifindex(filter)) >> hook & 1)
			cJSON_AddItemToArray(hooks,
					     cJSON_CreateString(hook == TC_INGRESS ? "tc-ingress" :
										     "tc-egress"));
	must(cJSON_AddBoolToObject(object, "silent", record->options.silent));
	must(cJSON_AddBoolToObject(object, "bogons", record->options.bogons));
	must(cJSON_AddNumberToObject(object, "approximate", record->options.approximate));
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

	if (hooks_enforcing(filter))
		say("%s: attached, %s%s%s", filter->name, hooks_text(filter).text,
		    record->options.bogons ? ", --bogons" : "",
		    record->options.silent ? ", --silent" : "");
	else
		say("%s: NOT ATTACHED", filter->name);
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
