// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lists/reader.h"

#include "base/log.h"
#include "lists/address_syntax.h"

#define MAX_LINE_BYTES (64 << 10)
#define BUFFER_BYTES (4 * MAX_LINE_BYTES)
#define REPORTED_LINES 5

static void read_line(struct list *list, const char *line, uint32_t number)
{
	const char *problem, *end;
	struct span span;

	if (number == 1 && !strncmp(line, "\xef\xbb\xbf", 3))
		line += 3;
	line = skip_blanks(line);
	if (strchr("#;!\r", *line))
		return;
	end = scan_span(line, &span, &problem);
	if (end && strchr(" \t\r,;#", *end))
		list_add_span(list, &span, number);
	else if (list->info.rejected++ < REPORTED_LINES)
		warn("%s:%u: \"%.80s\": %s", list_name(list), number, line,
		     problem ?: "not an address, CIDR or range");
}

int list_read(struct list *list, FILE *file)
{
	__cleanup_free char *buffer = zalloc(BUFFER_BYTES + 1);
	uint32_t number = 0;
	size_t held = 0;

	while (!feof(file)) {
		char *line = buffer, *newline;

		held += fread(buffer + held, 1, BUFFER_BYTES - held, file);
		if (ferror(file))
			return fail_errno("cannot read %s", list_name(list));
		if (feof(file))
			buffer[held++] = '\n';
		for (; (newline = memchr(line, '\n', buffer + held - line)); line = newline + 1) {
			*newline = '\0';
			read_line(list, line, ++number);
		}
		held -= line - buffer;
		memmove(buffer, line, held);
		if (held > MAX_LINE_BYTES)
			return fail(-E2BIG, "%s:%u: line longer than 64 KiB; is this a list?",
				    list_name(list), number + 1);
		if (list_entries(list) > MAX_ENTRIES)
			return fail(-E2BIG, "%s: more than %s entries", list_name(list),
				    text_count(MAX_ENTRIES).text);
	}
	if (list->info.rejected > list_entries(list))
		return fail(-EINVAL, "%s: most lines are not understood; is this a list?",
			    list_name(list));
	if (list->info.rejected > REPORTED_LINES)
		warn("%s: %s lines rejected in all", list_name(list),
		     text_count(list->info.rejected).text);
	list_finish(list);
	return 0;
}
