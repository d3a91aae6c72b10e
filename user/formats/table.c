// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* CSV and TSV. Only the indicator column counts: the others hold dates, reporters and links. */
#include "formats/formats.h"
#include "formats/header.h"
#include "formats/url_syntax.h"

/* Also true of a mistyped entry, which must be rejected and not passed over for a later column. */
static bool resembles_entry(const struct row *row, size_t at)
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

static size_t first_entry(const struct row *row)
{
	size_t at = 0;

	while (at < row->count && !resembles_entry(row, at))
		at++;
	return at;
}

static bool is_file_start(const struct parser *parser)
{
	if (parser->clues.understood_before)
		return list_understood(parser->list) == parser->clues.understood_before;
	return !parser_has_content(parser);
}

static bool read_header(struct parser *parser, const struct row *row)
{
	struct columns columns = columns_of_header(row);

	if (columns.header == HEADER_ROW)
		parser->clues.columns = columns;
	return columns.header == HEADER_ROW;
}

/* A row with no entry. One of unknown words may be a title, and is rejected or forgiven as one. */
static bool read_words(struct parser *parser, const struct row *row)
{
	if (read_header(parser, row))
		return true;
	if (is_file_start(parser) && !columns_are_named(&parser->clues.columns))
		parser->clues.columns = columns_of_header(row);
	return parser_reject(parser, not_understood);
}

bool is_table_row(char *line)
{
	struct row row;

	row_split(line, &row);
	return row.count > 1 &&
	       (first_entry(&row) < row.count || columns_of_header(&row).header == HEADER_ROW);
}

bool fits_header_row(const struct parser *parser, char *line)
{
	const struct columns *columns = &parser->clues.columns;
	struct row row;

	if (!columns->header || columns->header == HEADER_COMMENT)
		return false;
	row_split(line, &row);
	return row.count > 1 && row.count == columns->count && row.separator == columns->separator;
}

void read_commented_header(struct parser *parser, char *text)
{
	struct row row;

	if (!is_file_start(parser))
		return;
	row_split((char *)skip_blanks(text), &row);
	if (row.count > 1 && first_entry(&row) == row.count && read_header(parser, &row)) {
		parser->clues.columns.header = HEADER_COMMENT;
		parser->clues.columns.unconfirmed = true;
	}
}

/* A URL may hold commas, so bare ones start a table only if all have some, and most as many. */
void preview_table(struct parser *parser, char *const *lines, size_t count)
{
	size_t columns = 0, rows = 0, repeats = 0;

	for (size_t at = 0; at < count; at++)
		parser->clues.cells_span_lines |= quote_effect_of(lines[at]) == CELL_ENDS;
	for (size_t at = 0; at < count; at++) {
		struct row row;

		if (!url_scheme_length(lines[at], strlen(lines[at])))
			continue;
		row_split(lines[at], &row);
		if (row.count == 1)
			return;
		rows++;
		repeats += row.count == columns;
		columns = row.count;
	}
	parser->clues.urls_have_columns = repeats && repeats * 2 >= rows - 1;
}

/* Whether the header says that this row is more than a URL with separators in it. */
static bool header_claims(const struct columns *columns, const struct row *row)
{
	if (!columns->header || columns->count == 1)
		return false;
	return columns->count == row->count || (columns_are_named(columns) && !columns->indicator);
}

static bool is_bare_url(const struct parser *parser, const char *line, const struct row *row)
{
	size_t length = cell_length(row, 0), scheme;

	if (parser->clues.urls_have_columns || row->separator == '\t' || row->starts[0] != line ||
	    header_claims(&parser->clues.columns, row))
		return false;
	scheme = url_scheme_length(line, length);
	return scheme && memchr(line + scheme, '/', length - scheme);
}

static bool is_dotted_name(const struct row *row, size_t at)
{
	struct name name;

	return at < row->count && !parse_name(row->starts[at], cell_length(row, at), &name) &&
	       name.labels > 1;
}

/* The first row shows whether a later column could have been meant, and any row an earlier one. */
static void mention_rivals(struct parser *parser, const struct row *row, size_t at)
{
	struct columns *columns = &parser->clues.columns;

	for (size_t other = 0; other < row->count; other++)
		if (other != at && columns->rivals >> other & 1 && resembles_entry(row, other) &&
		    !starts_with(row->starts[other], "255."))
			parser_remark_once(parser, picked_from_several);
	columns->rivals &= (1ULL << at) - 1;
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
	if (place != URL_ELSEWHERE)
		columns->rivals = 0;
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

static bool read_cell(struct parser *parser, const struct row *row, size_t at)
{
	struct columns *columns = &parser->clues.columns;
	const char *cell;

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

/* The indicator column of a row that fits the known layout, or the row's column count. */
static size_t known_column(struct parser *parser, const struct row *row)
{
	struct columns *columns = &parser->clues.columns;
	bool fits = columns->indicator < row->count && resembles_entry(row, columns->indicator);

	if (columns->unconfirmed && !(fits && row->count == columns->count))
		*columns = (struct columns){};
	columns->unconfirmed = false;
	if (columns->count && fits && (columns_are_named(columns) || row->count == columns->count))
		return columns->indicator;
	return row->count;
}

/* Whether a row whose entry is in the wrong column, `at`, is a bad row and no new table. */
static bool contradicts_layout(const struct columns *columns, const struct row *row, size_t at)
{
	bool same_width = columns->count == row->count;

	if (columns_are_named(columns))
		return same_width || (at && columns->count > 1);
	return same_width && at && columns->indicator < columns->count;
}

/* A row of several names and nothing else is a list of them. */
static bool read_name_list(struct parser *parser, const struct row *row)
{
	const struct columns *columns = &parser->clues.columns;
	size_t count = columns->count == row->count ? row->count : row_unpadded_count(row);

	if (count < 2 || row->count == MAX_COLUMNS || columns->header)
		return false;
	for (size_t at = 0; at < count; at++)
		if (!is_dotted_name(row, at))
			return false;
	if (count < MIN_ENTRIES_IN_A_ROW) {
		parser_remark_once(parser, only_the_first);
		return false;
	}
	for (size_t at = 0; at < count; at++)
		parser_add_name_text(parser, row->starts[at], cell_length(row, at), RULE_DOMAIN);
	return true;
}

bool read_table_row(struct parser *parser, char *line)
{
	struct columns *columns = &parser->clues.columns;
	struct row row;
	size_t at;

	row_split(line, &row);
	if (columns->header == HEADER_UNKNOWN && columns->count != row.count)
		*columns = (struct columns){};
	if (row.count == 1)
		return is_file_start(parser) && read_header(parser, &row);
	if (row.is_open && (columns->count || parser->clues.cells_span_lines))
		return parser_hold_row(parser, line);
	/* These headings of a serial number would pass for names in Norway. */
	if (is_file_start(parser) && is_one_of(row.starts[0], cell_length(&row, 0),
					       " s.no s.no. sl.no sl.no. sr.no sr.no. "))
		return read_words(parser, &row);
	/* Only eMule puts a space before its commas, so any table before it has ended. */
	if (row.separator == ',' && *row.ends[0] == ' ' && is_digit(*line) &&
	    resembles_entry(&row, 0))
		*columns = (struct columns){};
	if (is_bare_url(parser, line, &row))
		return false;
	if (read_name_list(parser, &row))
		return true;
	at = known_column(parser, &row);
	if (at < row.count)
		return read_cell(parser, &row, at);
	at = first_entry(&row);
	if (at == row.count)
		return read_words(parser, &row);
	if (contradicts_layout(columns, &row, at))
		return parser_reject(parser, "the indicator column holds no address, name or URL");
	if (columns->header == HEADER_UNKNOWN)
		columns->indicator = at;
	else if (!columns_are_named(columns))
		*columns = (struct columns){ .count = row.count, .indicator = at };
	return read_cell(parser, &row, at);
}
