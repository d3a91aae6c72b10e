// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "formats/row.h"

#include "formats/words.h"
#include "subject.h"

#define SEPARATORS ",;\t|"

/* Cells are too short for strchr() to make up for its call. */
static char *find_or_end(char *text, const char *end, char wanted)
{
	for (; text + 8 <= end; text += 8) {
		uint64_t word = load_u64(text) ^ EVERY_BYTE((uint8_t)wanted);

		word = (word - EVERY_BYTE(1)) & ~word & EVERY_BYTE(0x80);
		if (word)
			return text + __builtin_ctzll(word) / 8;
	}
	while (text < end && *text != wanted)
		text++;
	return text;
}

static char *closing_quote(char *text, const char *end)
{
	for (; (text = find_or_end(text, end, '"')) < end && text[1] == '"'; text += 2)
		;
	return text < end ? text : NULL;
}

/* The first separator outside quotes, unless a comment starts before it; or 0. */
static char find_separator(char *line)
{
	char *at = *line == '"' ? closing_quote(line + 1, line + strlen(line)) : line;

	at = at ? strpbrk(at, SEPARATORS "#") : NULL;
	if (!at || comment_follows(at) || (*at == ';' && at[-1] == ' '))
		return '\0';
	return *at;
}

void row_split_at(char *line, char separator, struct row *row)
{
	char *line_end = line + strlen(line);

	row->separator = separator;
	for (row->count = 0; line && row->count < MAX_COLUMNS; row->count++) {
		char *quote, *next, *end;

		while (*line == ' ')
			line++;
		quote = *line == '"' ? closing_quote(line + 1, line_end) : NULL;
		row->is_open = *line == '"' && !quote;
		next = end = row->is_open ? line_end :
					    find_or_end(quote ?: line, line_end, row->separator);
		while (end > line && end[-1] == ' ')
			end--;
		row->starts[row->count] = line + !!quote;
		row->ends[row->count] = quote ?: end;
		line = *next ? next + 1 : NULL;
	}
}

void row_split(char *line, struct row *row)
{
	row_split_at(line, find_separator(line), row);
}

enum quote_effect quote_effect_of(const char *line)
{
	const char *end = line + strlen(line), *quote = closing_quote((char *)line, end);
	size_t later_quotes = 0;

	if (!quote)
		return CELL_GOES_ON;
	if (!strchr(SEPARATORS, quote[1 + strspn(quote + 1, " ")]))
		return QUOTE_IS_STRAY;
	while (++quote < end)
		later_quotes += *quote == '"';
	return later_quotes % 2 ? CELL_GOES_ON : CELL_ENDS;
}

char *cell_unquote(const struct row *row, size_t at)
{
	char *out = find_or_end(row->starts[at], row->ends[at], '"');

	for (const char *in = out; in < row->ends[at]; in += 1 + (in[0] == '"' && in[1] == '"'))
		*out++ = *in;
	*out = '\0';
	return row->starts[at];
}
