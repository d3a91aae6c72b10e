// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"
#include "cli/judging.h"
#include "cli/report.h"
#include "commands/commands.h"
#include "formats/parser.h"

static void print_list(const struct list *list, const struct array *tallies)
{
	report_list(list, "");
	array_for_each(tally, tallies, const struct tally)
		say("  %s %s, the first on line %u: %s", tally->rejected ? "rejected" : "skipped",
		    text_count(tally->count).text, tally->first_line, tally->cause);
}

static void add_list(cJSON *lists, const struct list *list, const struct array *tallies)
{
	cJSON *causes = json_add_array(report_list_json(lists, list), "causes");

	array_for_each(tally, tallies, const struct tally) {
		cJSON *object = json_append_object(causes);

		json_add_text(object, "kind", tally->rejected ? "rejected" : "skipped");
		json_add_text(object, "cause", tally->cause);
		json_add_count(object, "count", tally->count);
		json_add_count(object, "first_line", tally->first_line);
	}
}

static void print_report(const struct judge *judge, const struct array *tallies, bool json)
{
	cJSON *document = json ? must(cJSON_CreateObject()) : NULL;
	cJSON *lists = json ? json_add_array(document, "lists") : NULL;

	for (size_t index = 0; index < snapshot_count(judge->snapshot); index++) {
		if (json)
			add_list(lists, snapshot_list(judge->snapshot, index), &tallies[index]);
		else
			print_list(snapshot_list(judge->snapshot, index), &tallies[index]);
	}
	if (json) {
		report_spared_json(document, judge->snapshot, judge->holes);
		json_print(document);
	} else {
		report_spared(judge->snapshot, judge->holes);
		report_cautions(judge->snapshot);
	}
}

enum exit_status command_check(const struct arguments *arguments)
{
	struct array tallies[MAX_LISTS] = {};
	struct gathering gathering = { .keep_going = true,
				       .tallies = tallies,
				       .blame = blame_own_filter };
	__cleanup_judging struct judging judging = {};
	int error;

	if (!arguments->sources.bytes)
		return fail(EXIT_USAGE, "check needs a list, as in `bloomxdp check blocklist.txt`");
	error = judging_from_lists(&judging, arguments, &gathering);
	if (!error)
		print_report(&judging.judge, tallies, arguments->json);
	for (size_t index = 0; index < MAX_LISTS; index++)
		array_free(&tallies[index]);
	return error || gathering.failures ? EXIT_FAILED : EXIT_DONE;
}
