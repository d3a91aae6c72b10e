// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/report.h"

#include "base/clock.h"
#include "base/log.h"
#include "state/bans.h"
#include "state/rollback.h"

#define MAX_BLOCK_LINES 2
#define MAX_LEFT_LISTS 5

static const struct list *list_met(const struct snapshot *snapshot, const struct hole *hole)
{
	if (!hole->list || hole->list > snapshot_count(snapshot))
		return NULL;
	return snapshot_list(snapshot, hole->list - 1);
}

static const char *override_hint(const struct hole *hole, const struct list *list)
{
	if (list->info.action == ACTION_FLAG)
		return "it is not flagged";
	if (hole->reason == SPARE_LOCAL_USE)
		return "--bogons blocks it";
	if (hole->reason == SPARE_SSH_CLIENT)
		return "`load --force` blocks it";
	return hole->on_link ? "naming it alone in a local file blocks it" :
			       "it is spared for as long as this machine uses it";
}

static void report_hole(const struct snapshot *snapshot, const struct hole *hole)
{
	const struct list *list = list_met(snapshot, hole);
	struct span span = hole_span(hole);

	if (list && hole->overruled)
		warn("warning: %s:%u blocks %s, this machine's %s", list_name(list), hole->line,
		     span_text(&span).text, spare_reason_name(hole->reason));
	else if (list)
		say("  spared %s (%s) from %s:%u; %s", span_text(&span).text,
		    spare_reason_name(hole->reason), list_name(list), hole->line,
		    override_hint(hole, list));
}

void report_spared(const struct snapshot *snapshot, const struct array *holes)
{
	array_for_each(hole, holes, const struct hole)
		report_hole(snapshot, hole);
}

static bool is_spared_block(const struct snapshot *snapshot, const struct hole *hole)
{
	return hole->reason == SPARE_LOCAL_USE && !hole->overruled && list_met(snapshot, hole);
}

void report_spared_briefly(const struct snapshot *snapshot, const struct array *holes)
{
	__cleanup_free char *names = NULL;
	size_t blocks = 0, size;
	FILE *text = must(open_memstream(&names, &size));

	array_for_each(hole, holes, const struct hole) {
		struct span span = hole_span(hole);

		if (is_spared_block(snapshot, hole))
			fprintf(text, "%s%s", blocks++ ? ", " : "", span_text(&span).text);
	}
	fclose(text);
	if (blocks > MAX_BLOCK_LINES)
		say("  spared %s (local use); --bogons enforces them, and `bloomxdp status` says who lists them",
		    names);
	array_for_each(hole, holes, const struct hole)
		if (blocks <= MAX_BLOCK_LINES || !is_spared_block(snapshot, hole))
			report_hole(snapshot, hole);
}

void report_left_lists(const struct snapshot *snapshot, const struct snapshot *previous)
{
	size_t left = 0;

	array_for_each(list, &previous->lists, const struct list)
		if (!snapshot_find(snapshot, list) && left++ < MAX_LEFT_LISTS)
			say("  no longer using the %s list %s", action_name(list->info.action),
			    list_name(list));
	if (left > MAX_LEFT_LISTS)
		say("  nor %zu more", left - MAX_LEFT_LISTS);
}

void report_spared_json(cJSON *object, const struct snapshot *snapshot, const struct array *holes)
{
	cJSON *spared = json_add_array(object, "spared");

	array_for_each(hole, holes, const struct hole) {
		const struct list *list = list_met(snapshot, hole);
		struct span span = hole_span(hole);

		if (!list || hole->overruled)
			continue;
		object = json_append_object(spared);
		json_add_text(object, "address", span_text(&span).text);
		json_add_text(object, "reason", spare_reason_name(hole->reason));
		json_add_text(object, "list", list_name(list));
		json_add_count(object, "line", hole->line);
	}
}

#define COUNT(field, one, many)                                      \
	{                                                            \
#field, offsetof(struct list_info, field), one, many \
	}

static const struct count {
	const char *key;
	size_t offset;
	const char *one;
	const char *many;
} counts[] = {
	COUNT(addresses, "address", "addresses"),
	COUNT(names, "name", "names"),
	COUNT(urls, "URL", "URLs"),
	COUNT(https_urls, "of them HTTPS", "of them HTTPS"),
	COUNT(exceptions, "exception", "exceptions"),
	COUNT(skipped, "skipped", "skipped"),
	COUNT(rejected, "rejected", "rejected"),
};

static uint64_t count_of(const struct list *list, const struct count *count)
{
	return *(const uint64_t *)((const char *)&list->info + count->offset);
}

void report_list(const struct list *list, const char *indent)
{
	char text[ARRAY_SIZE(counts) * 48] = "  empty";
	size_t used = 0;

	for (const struct count *count = counts; count < counts + ARRAY_SIZE(counts); count++) {
		uint64_t value = count_of(list, count);

		if (value)
			used += snprintf(text + used, sizeof(text) - used, ", %s %s",
					 text_count(value).text,
					 plural(value, count->one, count->many));
	}
	say("%s%-5s %s: %s", indent, action_name(list->info.action), list_name(list), text + 2);
}

cJSON *report_list_json(cJSON *array, const struct list *list)
{
	cJSON *object = json_append_object(array);

	json_add_text(object, "name", list_name(list));
	json_add_text(object, "action", action_name(list->info.action));
	for (const struct count *count = counts; count < counts + ARRAY_SIZE(counts); count++)
		json_add_count(object, count->key, count_of(list, count));
	if (list->parts[PART_SOURCE].bytes)
		json_add_text(object, "snapshot", list_text(list, PART_SOURCE));
	return object;
}

struct short_text report_totals(const struct snapshot *snapshot)
{
	uint64_t entries = snapshot_entries(snapshot), lists = snapshot_count(snapshot);
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%.26s %s from %lu %s", text_count(entries).text,
		 plural(entries, "entry", "entries"), lists, plural(lists, "list", "lists"));
	return result;
}

void report_cautions(const struct snapshot *snapshot)
{
	uint64_t hidden = 0, skipped = 0;

	array_for_each(list, &snapshot->lists, const struct list) {
		hidden += list->info.https_urls;
		skipped += list->info.skipped;
		if (!list_entries(list) && (list->info.exceptions || list->info.skipped))
			warn("warning: %s matches nothing: %s", list_name(list),
			     list->info.exceptions > list->info.skipped ?
				     "it has only exceptions, which reach other lists if it is given with --allow" :
				     "a packet filter can honour none of its rules");
	}
	if (skipped)
		say("  skipped %s %s that a packet filter cannot honour", text_count(skipped).text,
		    plural(skipped, "rule", "rules"));
	if (hidden)
		say("  %s HTTPS %s a path, which encryption hides: enforced on plain HTTP only",
		    text_count(hidden).text, plural(hidden, "URL has", "URLs have"));
}

void report_surroundings(const char *name)
{
	__cleanup_free char *ports = interface_bridge_ports(name);
	size_t bans;

	if (!bans_count(&bans) && bans)
		say("  %s %s in force; `bloomxdp bans` lists them", text_count(bans).text,
		    plural(bans, "ban is", "bans are"));
	if (ports)
		warn("%s is a bridge, and does not see traffic from port to port; to filter that, load on its ports: %s",
		     name, ports);
}

void report_rollback(const char *name)
{
	int64_t due_ms = rollback_due_ms(name);

	if (due_ms)
		say("  rolls back in %s unless you run `bloomxdp confirm`",
		    duration_text(due_ms - clock_ms(CLOCK_REALTIME)).text);
}
