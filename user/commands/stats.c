// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/counter_fields.h"
#include "cli/metrics.h"
#include "cli/show.h"
#include "cli/targets.h"
#include "commands/commands.h"
#include "kernel/counters.h"

static void print_totals(const struct filter *filter, const struct counters *totals)
{
	say("%-26s %15s %10s", filter->name, "packets", "bytes");
	for (size_t at = 0; at < COUNTER_FIELDS; at++) {
		const char *name = counter_name(at);

		if (at >= VERDICT_FIELDS && counter_value(totals, at))
			say("  %-26s %13s", name, text_count(counter_value(totals, at)).text);
		else if (at < VERDICT_FIELDS && at % 2)
			say("  %-24.*s %15s %10s", (int)strcspn(name, "_"), name,
			    text_count(counter_value(totals, at - 1)).text,
			    text_bytes(counter_value(totals, at)).text);
	}
}

static void show_list(const struct list *list, const struct list_hits *hits, cJSON *lists)
{
	cJSON *object;

	if (!lists) {
		say("  %-5s %-18s %15s %10s  %s", action_name(list->info.action), "list",
		    text_count(hits->packets).text, text_bytes(hits->bytes).text, list_name(list));
		return;
	}
	object = json_append_object(lists);
	json_add_text(object, "name", list_name(list));
	json_add_text(object, "action", action_name(list->info.action));
	json_add_count(object, "packets", hits->packets);
	json_add_count(object, "bytes", hits->bytes);
}

static int show_bans(const struct filter *filter, cJSON *object)
{
	struct list_hits hits;
	int error = list_hits_read(filter, BAN_SLOT, &hits);

	if (object) {
		json_add_count(object, "banned_packets", hits.packets);
		json_add_count(object, "banned_bytes", hits.bytes);
	} else if (hits.packets) {
		say("  %-24s %15s %10s", "drop  bans", text_count(hits.packets).text,
		    text_bytes(hits.bytes).text);
	}
	return error;
}

static int show_stats(const struct filter *filter, const struct state *state, cJSON *object)
{
	cJSON *lists = NULL;
	struct counters totals;
	int error;

	if (filter->fds[PIN_COUNTERS] < 0)
		return target_report_gone(filter);
	error = counters_read(filter, &totals);
	if (error)
		return error;
	if (object) {
		for (size_t at = 0; at < COUNTER_FIELDS; at++)
			json_add_count(object, counter_name(at), counter_value(&totals, at));
		lists = json_add_array(object, "lists");
	} else {
		print_totals(filter, &totals);
	}
	for (size_t index = 0; index < snapshot_count(&state->snapshot); index++) {
		struct list_hits hits;

		error = list_hits_read(filter, state->record.slots[index], &hits);
		if (error)
			return error;
		show_list(snapshot_list(&state->snapshot, index), &hits, lists);
	}
	return show_bans(filter, object);
}

enum exit_status command_stats(const struct arguments *arguments)
{
	if (arguments->prometheus && arguments->json)
		return fail(EXIT_USAGE, "give --json or --prometheus, not both");
	return arguments->prometheus ? print_metrics(arguments) :
				       show_interfaces(arguments, show_stats);
}
