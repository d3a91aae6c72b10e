// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/bans.h"
#include "base/clock.h"
#include "base/json.h"
#include "commands/commands.h"

static void add_json(cJSON *bans, const struct ban *ban)
{
	cJSON *object = json_append_object(bans);
	struct span span = ban_span(ban);

	json_add_text(object, "target", span_text(&span).text);
	json_add_text(object, "expires",
		      ban->expiry_ms == BAN_FOREVER ?
			      NULL :
			      text_time(howmany(ban->expiry_ms, MS_A_SECOND)).text);
}

static void print_line(const struct ban *ban, int64_t now_ms)
{
	struct span span = ban_span(ban);

	if (ban->expiry_ms == BAN_FOREVER)
		printf("%s\tnever\t-\n", span_text(&span).text);
	else
		printf("%s\t%s\t%s\n", span_text(&span).text,
		       text_time(howmany(ban->expiry_ms, MS_A_SECOND)).text,
		       duration_text(ban->expiry_ms - now_ms).text);
}

enum exit_status command_bans(const struct arguments *arguments)
{
	__cleanup_snapshot struct snapshot saved = {};
	int64_t now_ms = clock_ms(CLOCK_REALTIME);
	cJSON *document, *bans;

	if (bans_bring_in_step() || bans_open(&saved))
		return EXIT_FAILED;
	document = arguments->json ? must(cJSON_CreateObject()) : NULL;
	bans = document ? json_add_array(document, "bans") : NULL;
	array_for_each(ban, bans_in(&saved), const struct ban) {
		if (ban->expiry_ms > now_ms && bans)
			add_json(bans, ban);
		else if (ban->expiry_ms > now_ms)
			print_line(ban, now_ms);
	}
	if (document)
		json_print(document);
	return EXIT_DONE;
}
