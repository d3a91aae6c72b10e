// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/commands.h"
#include "cli/show.h"
#include "cli/targets.h"
#include "kernel/counters.h"

#define FIELD(name)                                    \
	{                                              \
#name, offsetof(struct counters, name) \
	}
#define VERDICTS 4

/* The first VERDICTS pairs are a verdict's packets and bytes. */
static const struct field {
	const char *name;
	size_t offset;
} fields[] = {
	FIELD(passed_packets),	   FIELD(passed_bytes),	    FIELD(dropped_packets),
	FIELD(dropped_bytes),	   FIELD(flagged_packets),  FIELD(flagged_bytes),
	FIELD(allowed_packets),	   FIELD(allowed_bytes),    FIELD(bloom_false_positives),
	FIELD(unreadable_packets), FIELD(exempt_packets),   FIELD(dns_names),
	FIELD(dns_blocked),	   FIELD(tls_names),	    FIELD(tls_blocked),
	FIELD(quic_names),	   FIELD(quic_blocked),	    FIELD(http_names),
	FIELD(http_blocked),	   FIELD(unreadable_names), FIELD(name_bloom_false_positives),
	FIELD(refusals_sent),	   FIELD(quic_over_budget), FIELD(quic_unknown_versions),
};

_Static_assert(ARRAY_SIZE(fields) * sizeof(uint64_t) == sizeof(struct counters),
	       "a field is missing");

static uint64_t field_value(const struct counters *totals, size_t at)
{
	return *(const __u64 *)((const char *)totals + fields[at].offset);
}

static void print_totals(const struct filter *filter, const struct counters *totals)
{
	say("%-26s %15s %10s", filter->name, "packets", "bytes");
	for (size_t at = 0; at < ARRAY_SIZE(fields); at++) {
		const char *name = fields[at].name;

		if (at >= 2UL * VERDICTS && field_value(totals, at))
			say("  %-26s %13s", name, text_count(field_value(totals, at)).text);
		else if (at < 2UL * VERDICTS && at % 2)
			say("  %-24.*s %15s %10s", (int)strcspn(name, "_"), name,
			    text_count(field_value(totals, at - 1)).text,
			    text_bytes(field_value(totals, at)).text);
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
		for (size_t at = 0; at < ARRAY_SIZE(fields); at++)
			json_add_count(object, fields[at].name, field_value(&totals, at));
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
	return 0;
}

enum exit_status command_stats(const struct arguments *arguments)
{
	return show_interfaces(arguments, show_stats);
}
