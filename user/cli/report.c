// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/report.h"

#include "base/log.h"

json_t *json_text(const char *text)
{
	__cleanup_free char *escaped = text_escape(text, strlen(text));

	return json_string(text) ?: must(json_string(escaped));
}

void json_print(json_t *document)
{
	json_dumpf(must(document), stdout,
		   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
	putchar('\n');
	json_decref(document);
}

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

void report_spared(const struct snapshot *snapshot, const struct array *holes)
{
	array_for_each(hole, holes, const struct hole) {
		const struct list *list = list_met(snapshot, hole);
		struct span span = hole_span(hole);

		if (list && hole->overruled)
			warn("warning: %s:%u blocks %s, this machine's %s", list_name(list),
			     hole->line, span_text(&span).text, spare_reason_name(hole->reason));
		else if (list)
			say("  spared %s (%s) from %s:%u; %s", span_text(&span).text,
			    spare_reason_name(hole->reason), list_name(list), hole->line,
			    override_hint(hole, list));
	}
}

json_t *report_spared_json(const struct snapshot *snapshot, const struct array *holes)
{
	json_t *spared = json_array();

	array_for_each(hole, holes, const struct hole) {
		const struct list *list = list_met(snapshot, hole);
		struct span span = hole_span(hole);

		if (list && !hole->overruled)
			json_array_append_new(spared, json_pack("{ss ss so sI}", "address",
								span_text(&span).text, "reason",
								spare_reason_name(hole->reason),
								"list", json_text(list_name(list)),
								"line", (json_int_t)hole->line));
	}
	return spared;
}

json_t *report_list_json(const struct list *list)
{
	return json_pack("{so ss sI sI}", "name", json_text(list_name(list)), "action",
			 action_name(list->info.action), "addresses",
			 (json_int_t)list->info.addresses, "rejected",
			 (json_int_t)list->info.rejected);
}

struct short_text report_list_contents(const struct list *list)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%.26s %s",
		 text_count(list->info.addresses).text,
		 plural(list->info.addresses, "address", "addresses"));
	return result;
}
