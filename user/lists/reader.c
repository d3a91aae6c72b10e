// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lists/reader.h"

#include "base/log.h"
#include "base/progress.h"
#include "fetch/lines.h"
#include "formats/line.h"
#include "snapshot/file.h"

#define MAX_RULE_TEXT_BYTES (3ULL << 30)
/* Endless rubbish is refused once this much of it has come, and not after 4 GiB. */
#define HOPELESS_LINES 1000000

struct reader {
	struct line_sink sink;
	struct failure *failure;
	bool starts_as_json;
	struct parser parser;
	char work[MAX_LINE_BYTES + 1];
};

/* Every other byte is zero. */
static bool starts_like_utf16(const char *text, size_t bytes)
{
	return bytes >= 4 && !text[0] != !text[1] && !text[0] == !text[2] && !text[1] == !text[3];
}

static bool on_preview(struct line_sink *sink, const char *text, size_t bytes)
{
	struct reader *reader = (struct reader *)sink;
	size_t start = 0;

	if (snapshot_has_magic(text, bytes))
		return failed(reader->failure,
			      "it is a snapshot, not a list; name it with --snapshot");
	if (starts_like_utf16(text, bytes))
		return failed(reader->failure,
			      "it is binary, or UTF-16 with no byte-order mark; save it as UTF-8");
	while (start < bytes && text[start] && strchr(" \t\r\n\xef\xbb\xbf", text[start]))
		start++;
	if (start + 1 < bytes && text[start] == '<')
		return failed(
			reader->failure,
			"it is an HTML page or XML, not a list; name the raw file, or save a spreadsheet as CSV");
	reader->starts_as_json = start < bytes && (text[start] == '{' || text[start] == '[');
	parse_preview(&reader->parser, text, bytes);
	return true;
}

static bool is_mostly_rejected(const struct list *list)
{
	return list->info.rejected > list_understood(list);
}

static bool fits(struct reader *reader)
{
	const struct list *list = reader->parser.list;

	if (list_entries(list) + list->info.exceptions > MAX_ENTRIES)
		return failed(reader->failure, "it has more than %s entries",
			      text_count(MAX_ENTRIES).text);
	return list->parts[PART_RULE_TEXT].bytes <= MAX_RULE_TEXT_BYTES ||
	       failed(reader->failure, "its names and URLs take more than 3 GiB");
}

static bool on_line(struct line_sink *sink, const char *line, size_t bytes, uint32_t number)
{
	struct reader *reader = (struct reader *)sink;
	const struct list *list = reader->parser.list;

	reader->parser.line = number;
	if (!parse_line(&reader->parser, line, bytes, reader->work))
		return failed(reader->failure, "it is binary, not a list: line %u has a NUL byte",
			      number);
	return fits(reader) && !(list->info.rejected > HOPELESS_LINES && is_mostly_rejected(list));
}

static void on_advance(struct line_sink *sink, uint32_t lines)
{
	const struct list *list = ((struct reader *)sink)->parser.list;

	/* A download shows its own progress. */
	if (!list->info.remote)
		progress("reading %s: %s lines", list_name(list), text_count(lines).text);
}

static void report_lines(const struct parser *parser)
{
	const struct list *list = parser->list;

	array_for_each(remark, &parser->remarks, char *const)
		warn("%s:%s", list_name(list), *remark);
	if (list->info.rejected > QUOTED_LINES)
		warn("%s: %s lines rejected in all", list_name(list),
		     text_count(list->info.rejected).text);
}

static void finish(struct reader *reader)
{
	const struct rule *excess;

	progress("sorting %s", list_name(reader->parser.list));
	excess = parser_finish(&reader->parser);
	if (excess)
		failure_set(reader->failure,
			    "by line %u, more than %d $denyallow rules mention %.*s; merge them",
			    excess->line, MAX_RULES_A_TEXT, excess->length,
			    rule_text(reader->parser.list, excess));
}

bool list_read(struct list *list, struct input *input, struct array *tallies)
{
	__cleanup_free struct reader *reader = zalloc(sizeof(*reader));

	reader->sink = (struct line_sink){ on_preview, on_line, on_advance };
	reader->failure = input->failure;
	reader->parser.list = list;
	if (lines_read(input, &reader->sink))
		finish(reader);
	if (!*input->failure->cause && fits(reader)) {
		report_lines(&reader->parser);
		if (is_mostly_rejected(list))
			failure_set(
				input->failure, "most of its lines are not understood; %s",
				reader->starts_as_json ?
					"JSON is read only with one object on each line, as `jq -c '.[]'` writes it" :
					"is it a list?");
	}
	if (tallies)
		array_append(tallies, reader->parser.tallies.data, reader->parser.tallies.bytes);
	parser_free(&reader->parser);
	return !*input->failure->cause;
}
