// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/watching.h"
#include "commands/commands.h"
#include "kernel/counters.h"
#include "monitor/event.h"
#include "monitor/heaviest.h"
#include "monitor/recent.h"
#include "state/slots.h"

#define PIPED_MS 2000
#define PIPED_ROWS 10
#define SEEN_MS 30000
#define FADE 0.5 /* of the weights, at each redraw */
#define OTHER_LINES 12
#define SURELY_SAMPLED 100 /* packets: a few may have come before sampling began */

#define ENTER_SCREEN "\033[?1049h\033[?7l"
#define LEAVE_SCREEN "\033[?7h\033[?1049l"
#define CLEAR_SCREEN "\033[H\033[J"

struct top {
	struct watching watching;
	struct recent *seen;
	struct heaviest sources, names, lists, unlisted;
	double seconds; /* that the weights cover, faded as they are */
	uint64_t samples;
	uint64_t seen_once;
	bool has_unlisted_samples;
};

static void on_event(void *context, const struct event *event)
{
	struct top *top = context;
	struct span peer = event->flow.egress ? event_destination(event) : event_source(event);
	struct short_text address = span_text(&peer);
	__cleanup_free char *name = event_name(event);
	const char *key = name ?: address.text;
	bool may_enter;

	if (!watching_sender(&top->watching, event))
		return;
	/* A name is worth showing at once; a source seen once may be one of a million spoofed. */
	may_enter = name || recent_check(top->seen, key, strlen(key), top->watching.now_ms);
	if (event->action == ACTION_PASS) {
		top->has_unlisted_samples = true;
		heaviest_add(&top->unlisted, key, event->weight, may_enter);
		return;
	}
	top->samples++;
	top->seen_once +=
		!heaviest_add(name ? &top->names : &top->sources, key, event->weight, may_enter);
}

static void count_lists(struct top *top, struct watched *watched, bool is_start)
{
	for (uint32_t slot = 0; slot < LIST_SLOTS; slot++) {
		const char *name = slot_name(&watched->state, slot);
		uint64_t before = watched->list_packets[slot];
		struct list_hits hits;

		if (!name || list_hits_read(&watched->filter, slot, &hits))
			continue;
		watched->list_packets[slot] = hits.packets;
		if (!is_start && hits.packets > before)
			heaviest_add(&top->lists, name, (double)(hits.packets - before), true);
	}
}

static struct short_text rate_text(double count, double seconds)
{
	struct short_text result = text_count((uint64_t)(count / seconds + 0.5));

	if (count > 0 && count / seconds < 9.95)
		snprintf(result.text, sizeof(result.text), "%.1f", count / seconds);
	return result;
}

static void print_heaviest(const struct top *top, struct heaviest *table, const char *title,
			   size_t rows)
{
	heaviest_sort(table);
	say("%s", "");
	say("%12s  %s", "PACKETS/S", title);
	for (size_t at = 0; at < MIN(rows, table->count); at++)
		say("%12s  %s", rate_text(table->rows[at].weight, top->seconds).text,
		    table->rows[at].key);
	heaviest_fade(table, FADE);
}

static void draw(struct top *top, double seconds, size_t rows)
{
	uint64_t matches = 0, unlisted = 0;

	top->seconds += seconds;
	say("%-15s %12s %12s %12s %12s", "INTERFACE", "PASSED/S", "DROPPED/S", "FLAGGED/S",
	    "ALLOWED/S");
	array_for_each(watched, &top->watching.interfaces, struct watched) {
		struct counters since = watching_count(watched);

		say("%-15s %12s %12s %12s %12s", watched->filter.name,
		    rate_text((double)since.passed_packets, seconds).text,
		    rate_text((double)since.dropped_packets, seconds).text,
		    rate_text((double)since.flagged_packets, seconds).text,
		    rate_text((double)since.allowed_packets, seconds).text);
		matches += counters_matches(&since);
		unlisted += counters_unlisted(&since);
		count_lists(top, watched, false);
	}
	print_heaviest(top, &top->sources, "SOURCE", rows);
	print_heaviest(top, &top->names, "NAME", rows);
	print_heaviest(top, &top->lists, "LIST", rows);
	print_heaviest(top, &top->unlisted, "UNLISTED SOURCE", rows);
	say("%s", "");
	say("%s of %s matches sampled away; %s %s seen only once%s",
	    text_count(matches - MIN(top->samples, matches)).text, text_count(matches).text,
	    text_count(top->seen_once).text, plural(top->seen_once, "source", "sources"),
	    isatty(STDOUT_FILENO) ? "; Ctrl-C stops" : "");
	if (unlisted >= SURELY_SAMPLED && !top->has_unlisted_samples)
		say("an older version loaded the filter; `bloomxdp reload` makes unlisted sources show");
	top->seconds *= FADE;
	top->samples = top->seen_once = 0;
}

static size_t lines_taken(const struct top *top, size_t rows)
{
	return MIN(rows, top->sources.count) + MIN(rows, top->names.count) +
	       MIN(rows, MAX(top->lists.count, 1)) + MIN(rows, top->unlisted.count);
}

static size_t rows_that_fit(const struct top *top)
{
	int others = OTHER_LINES + (int)array_count(&top->watching.interfaces, struct watched) + 1;
	struct winsize window = { .ws_row = 24 };
	size_t rows = 1, room;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	room = MAX(window.ws_row - others, 4);
	/* Rows that a short table leaves go to the others. */
	while (rows < room && lines_taken(top, rows + 1) <= room)
		rows++;
	return rows;
}

static void run(struct top *top, bool on_terminal)
{
	int64_t period_ms = on_terminal				 ? MS_A_SECOND :
			    top->watching.arguments->duration_ms ?:
								   PIPED_MS;
	bool more;

	array_for_each(watched, &top->watching.interfaces, struct watched)
		count_lists(top, watched, true);
	do {
		int64_t start_ms = top->watching.now_ms;

		more = watching_run(&top->watching, period_ms);
		if (on_terminal)
			fputs(CLEAR_SCREEN, stdout);
		draw(top, (double)MAX(top->watching.now_ms - start_ms, 1) / MS_A_SECOND,
		     on_terminal ? rows_that_fit(top) : PIPED_ROWS);
		fflush(stdout);
	} while (more && on_terminal);
}

enum exit_status command_top(const struct arguments *arguments)
{
	__cleanup_free struct top *top = zalloc(sizeof(*top));
	bool on_terminal = isatty(STDOUT_FILENO);
	int error;

	top->watching = (struct watching)WATCHING_INIT;
	top->seen = recent_new(SEEN_MS);
	error = watching_start(&top->watching, arguments, on_event, top);
	if (!error) {
		listener_want_unlisted(&top->watching.listener);
		fputs(on_terminal ? ENTER_SCREEN "sampling; Ctrl-C stops\n" : "", stdout);
		run(top, on_terminal);
		fputs(on_terminal ? LEAVE_SCREEN : "", stdout);
	}
	watching_stop(&top->watching);
	free(top->seen);
	return error || top->watching.error ? EXIT_FAILED : EXIT_DONE;
}
