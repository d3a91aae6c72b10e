// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "formats/cells.h"

#include "formats/formats.h"
#include "formats/header.h"
#include "formats/url_syntax.h"

bool resembles_entry(const struct row *row, size_t at)
{
	const char *text = row->starts[at], *end = row->ends[at];
	size_t dots = 0, word = 0;
	struct span span;
	struct name name;

	if (url_scheme_length(text, end - text) || scan_address(text + (*text == '['), &span))
		return true;
	for (; text + word < end && !strchr(" /:", text[word]); word++)
		dots += text[word] == '.';
	if (text + word < end && text[word] == ' ' && at)
		return false;
	text += strspn(text, "*.=");
	word -= MIN(word, (size_t)(text - row->starts[at]));
	return dots >= 3 || (dots && !parse_name(text, word, &name) && !is_file_name(&name));
}

size_t first_entry(const struct row *row)
{
	size_t at = 0;

	while (at < row->count && !resembles_entry(row, at))
		at++;
	return at;
}

/* A later column is judged by its first full cell, and an earlier one by every cell. */
static void mention_rivals(struct parser *parser, const struct row *row, size_t at)
{
	struct columns *columns = &parser->clues.columns;

	for (size_t other = 0; other < row->count; other++) {
		if (other == at || !(columns->rivals >> other & 1) || !cell_length(row, other))
			continue;
		if (resembles_entry(row, other) && !starts_with(row->starts[other], "255."))
			parser_remark_once(parser, picked_from_several);
		if (other > at)
			columns->rivals &= ~(1ULL << other);
	}
}

/* The `url` column if it has a page on the host in column `at`, and otherwise `at`. */
static size_t narrowest_column(struct columns *columns, const struct row *row, size_t at)
{
	size_t url = columns->url;
	enum url_place place;

	if (url <= at || url >= row->count)
		return at;
	place = url_place_on(row->starts[url], cell_length(row, url), row->starts[at],
			     cell_length(row, at));
	columns->rivals = place == URL_ELSEWHERE ? columns->rivals | 1ULL << url : 0;
	return place == URL_IS_PAGE ? url : at;
}

static const char *extent_of(const struct columns *columns, const struct row *row)
{
	if (!columns->has_range_end && !columns->has_prefix_length)
		return NULL;
	if (columns->extent >= row->count || !cell_length(row, columns->extent))
		return "";
	return row->starts[columns->extent];
}

bool read_cell(struct parser *parser, const struct row *row, size_t at)
{
	struct columns *columns = &parser->clues.columns;
	const char *cell;

	parser->clues.former.count = 0;
	at = narrowest_column(columns, row, at);
	if (unlikely(columns->rivals))
		mention_rivals(parser, row, at);
	cell = row->starts[at];
	if (!url_scheme_length(cell, cell_length(row, at)) &&
	    read_address(parser, cell, extent_of(columns, row)))
		return true;
	parser->has_words_after_names = true;
	return read_plain(parser, cell_unquote(row, at));
}

bool has_indicator(const struct columns *columns, const struct row *row)
{
	return columns->indicator < row->count && resembles_entry(row, columns->indicator);
}
