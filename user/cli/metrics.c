// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * stats --prometheus. The format wants all of a metric's samples together, so they are collected
 * first.
 */
#include "cli/metrics.h"

#include "base/log.h"
#include "cli/counter_fields.h"
#include "cli/targets.h"
#include "kernel/counters.h"
#include "state/bans.h"

enum metric {
	ATTACHED,
	LAST_RELOAD,
	KERNEL_BYTES,
	PACKETS,
	BYTES,
	LIST_PACKETS,
	LIST_BYTES,
	LIST_ENTRIES,
	LIST_UPDATED,
	BAN_PACKETS,
	BAN_BYTES,
	BANS,
	INTERFACES,
	FIRST_FIELD, /* one for each of the other counters */
};

static const struct description {
	const char *name;
	const char *help;
} descriptions[FIRST_FIELD] = {
	[ATTACHED] = { "attached", "Whether the filter runs on every hook that it needs." },
	[LAST_RELOAD] = { "last_reload_timestamp_seconds", "When the lists were last swapped in." },
	[KERNEL_BYTES] = { "kernel_memory_bytes", "Kernel memory in the filter's maps." },
	[PACKETS] = { "packets_total", "Packets by verdict." },
	[BYTES] = { "bytes_total", "Bytes by verdict." },
	[LIST_PACKETS] = { "list_packets_total", "Packets that matched a list." },
	[LIST_BYTES] = { "list_bytes_total", "Bytes that matched a list." },
	[LIST_ENTRIES] = { "list_entries", "Addresses, names and URLs in a list." },
	[LIST_UPDATED] = { "list_last_update_timestamp_seconds",
			   "When a list was last read without fault." },
	[BAN_PACKETS] = { "banned_packets_total", "Packets that a ban dropped." },
	[BAN_BYTES] = { "banned_bytes_total", "Bytes that a ban dropped." },
	[BANS] = { "bans", "Bans in force." },
	[INTERFACES] = { "interfaces", "Interfaces that have been given a filter." },
};

struct samples {
	struct array lines[FIRST_FIELD + COUNTER_FIELDS];
};

/* Appends name="value" to a list of labels, and frees the old list. */
static char *with_label(char *labels, const char *name, const char *value)
{
	__cleanup_free char *old = labels, *escaped = text_escape(value, strlen(value));
	__cleanup_array struct array quoted = {};

	for (value = escaped; *value; value++) {
		if (*value == '\\' || *value == '"')
			array_append(&quoted, "\\", 1);
		array_append(&quoted, value, 1);
	}
	array_append(&quoted, "", 1);
	return format_string("%s%s%s=\"%s\"", old ?: "", old ? "," : "", name, (char *)quoted.data);
}

static void add(struct samples *samples, size_t metric, const char *labels, uint64_t value)
{
	*array_push(&samples->lines[metric], char *) =
		labels ? format_string("{%s} %lu", labels, value) : format_string(" %lu", value);
}

static int add_counters(struct samples *samples, const struct filter *filter, const char *labels)
{
	struct counters totals;
	struct list_hits banned;

	if (counters_read(filter, &totals) || list_hits_read(filter, BAN_SLOT, &banned))
		return -EIO;
	for (size_t at = 0; at < COUNTER_FIELDS; at++) {
		__cleanup_free char *verdict =
			must(strndup(counter_name(at), strcspn(counter_name(at), "_")));
		__cleanup_free char *with_verdict =
			with_label(copy_string(labels), "verdict", verdict);

		if (at < VERDICT_FIELDS)
			add(samples, at % 2 ? BYTES : PACKETS, with_verdict,
			    counter_value(&totals, at));
		else
			add(samples, FIRST_FIELD + at, labels, counter_value(&totals, at));
	}
	add(samples, BAN_PACKETS, labels, banned.packets);
	add(samples, BAN_BYTES, labels, banned.bytes);
	return 0;
}

static int add_list(struct samples *samples, const struct filter *filter, const struct state *state,
		    size_t index)
{
	const struct list *list = snapshot_list(&state->snapshot, index);
	__cleanup_free char *labels = with_label(NULL, "interface", filter->name);
	struct list_hits hits;

	labels = with_label(with_label(labels, "list", list_name(list)), "action",
			    action_name(list->info.action));
	if (list->parts[PART_SOURCE].bytes)
		labels = with_label(labels, "snapshot", list_text(list, PART_SOURCE));
	if (snapshot_find(&state->snapshot, list) != list)
		labels = with_label(labels, "namesake", text_count(index).text);
	add(samples, LIST_ENTRIES, labels, list_entries(list));
	add(samples, LIST_UPDATED, labels, list->info.updated);
	if (filter->fds[PIN_LIST_HITS] < 0)
		return 0;
	if (list_hits_read(filter, state->record.slots[index], &hits))
		return -EIO;
	add(samples, LIST_PACKETS, labels, hits.packets);
	add(samples, LIST_BYTES, labels, hits.bytes);
	return 0;
}

/* A filter that has gone is a sample of 0 and no failure, or a cron job would keep the old file. */
static enum exit_status add_interface(struct filter *filter, void *samples)
{
	__cleanup_free char *labels = with_label(NULL, "interface", filter->name);
	__cleanup_state struct state state = {};
	int error = target_state(&state, filter, CHECK_SUMMARY);

	add(samples, ATTACHED, labels, hooks_enforcing(filter));
	if (error)
		return EXIT_FAILED;
	add(samples, LAST_RELOAD, labels, state.record.time);
	add(samples, KERNEL_BYTES, labels, filter_kernel_bytes(filter));
	if (filter->fds[PIN_COUNTERS] >= 0 && filter->fds[PIN_LIST_HITS] >= 0)
		error = add_counters(samples, filter, labels);
	for (size_t index = 0; index < snapshot_count(&state.snapshot) && !error; index++)
		error = add_list(samples, filter, &state, index);
	return error ? EXIT_FAILED : EXIT_DONE;
}

/* Frees the lines. */
static void print_metric(size_t metric, struct array *lines)
{
	bool is_field = metric >= FIRST_FIELD;
	__cleanup_free char *name = format_string("bloomxdp_%s%s",
						  is_field ? counter_name(metric - FIRST_FIELD) :
							     descriptions[metric].name,
						  is_field ? "_total" : "");

	if (lines->bytes)
		printf("# HELP %s %s\n# TYPE %s %s\n", name,
		       is_field ? counter_help(metric - FIRST_FIELD) : descriptions[metric].help,
		       name, ends_with(name, "_total") ? "counter" : "gauge");
	array_for_each(line, lines, char *) {
		printf("%s%s\n", name, *line);
		free(*line);
	}
	array_free(lines);
}

enum exit_status print_metrics(const struct arguments *arguments)
{
	struct samples samples = {};
	size_t visited, bans;
	enum exit_status status = targets_visit(arguments, add_interface, &samples, &visited);

	add(&samples, INTERFACES, NULL, visited);
	if (bans_count(&bans))
		status = EXIT_FAILED;
	else
		add(&samples, BANS, NULL, bans);
	for (size_t metric = 0; metric < ARRAY_SIZE(samples.lines); metric++)
		print_metric(metric, &samples.lines[metric]);
	return status ? EXIT_FAILED : EXIT_DONE;
}
