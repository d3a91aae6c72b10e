// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* CSV and TSV. Only the indicator column counts: the others hold dates, reporters and links. */
#include "formats/cells.h"
#include "formats/formats.h"
#include "formats/header.h"
#include "formats/url_syntax.h"

static const char no_indicator[] = "the indicator column holds no address, name or URL";

static bool is_file_start(const struct parser *parser)
{
	if (parser->clues.understood_before)
		return list_understood(parser->list) == parser->clues.understood_before;
	return !parser_has_content(parser);
}

/* A row with a number or nothing for its entry is no header, whatever its other cells say. */
static bool is_bad_row(const struct columns *columns, const struct row *row)
{
	return columns_are_named(columns) && !columns->unconfirmed &&
	       columns->count == row->count &&
	       (!cell_length(row, columns->indicator) ||
		is_digit(*row->starts[columns->indicator]));
}

static bool read_header(struct parser *parser, const struct row *row)
{
	struct columns columns = columns_of_header(row);

	if (columns.header != HEADER_ROW)
		return false;
	if (!parser->clues.former.count && columns_are_named(&parser->clues.columns))
		parser->clues.former = parser->clues.columns;
	columns.is_indented = *parser->written == '\t' && row->separator == '\t';
	parser->clues.columns = columns;
	return true;
}

/* A row with no entry. One of unknown words may be a title, and is rejected or forgiven as one. */
static bool read_words(struct parser *parser, const struct row *row)
{
	if (is_bad_row(&parser->clues.columns, row))
		return parser_reject(parser, no_indicator);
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

/* A header from a comment or from an archive's earlier file holds only if the first row fits it. */
static void settle_header(struct parser *parser, const struct row *row)
{
	struct columns *columns = &parser->clues.columns;

	if (!has_indicator(columns, row) || row->count != columns->count)
		*columns = (struct columns){};
	else if (columns->header == HEADER_ROW && first_entry(row) != columns->indicator)
		parser_remark_once(parser,
				   "read by the header of the file before it; give it its own");
	columns->unconfirmed = false;
}

/* Beside a column of types, the bad row "url,none" passes for a header until the next one. */
static void undo_false_header(struct parser *parser, const struct row *row)
{
	struct clues *clues = &parser->clues;
	size_t type = clues->columns.indicator;

	if (clues->former.count != row->count || type >= row->count ||
	    !has_indicator(&clues->former, row) ||
	    !indicator_rank(row->starts[type], cell_length(row, type)))
		return;
	clues->columns = clues->former;
	parser_remark_once(parser, "the row before this one holds no address, name or URL");
}

/* The indicator column of a row that fits the known layout, or the row's column count. */
static size_t known_column(struct parser *parser, const struct row *row)
{
	const struct columns *columns = &parser->clues.columns;

	if (columns->unconfirmed)
		settle_header(parser, row);
	undo_false_header(parser, row);
	if (columns->count && has_indicator(columns, row) &&
	    (columns_are_named(columns) || row->count == columns->count))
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

	if (count < 2 || row->count == MAX_COLUMNS || (columns->header && columns->count > 1))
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

/* A tab's empty cells at the end may be left out, and any separator's may be added as padding. */
static bool has_width(const struct row *row, size_t count)
{
	if (row->is_open || row_unpadded_count(row) > count)
		return false;
	return row->count >= count || (row->separator == '\t' && !cell_length(row, 0));
}

/* A semicolon that starts a row is followed by the next cell, and not by a blank. */
static bool has_comment(const char *line, const struct row *row)
{
	if (*line == ';' && row->separator == ';')
		return is_blank(line[1]);
	return is_comment_line(skip_blanks(line)) || *row->starts[0] == '#' ||
	       (strchr(line, '#') && row->separator != '\t' && resembles_entry(row, 0));
}

/* As a spreadsheet saves a table that it read as one column. */
static bool is_quoted_whole(const struct row *row)
{
	return row_unpadded_count(row) == 1 &&
	       memchr(row->starts[0], row->separator, cell_length(row, 0));
}

/* Without the empty cells at a row's ends, another of its cells could pass for the entry. */
static bool lacks_entry(const struct columns *columns, const struct row *row)
{
	size_t count = row_unpadded_count(row);

	if (columns->indicator >= count || !cell_length(row, columns->indicator))
		return count;
	return (count < row->count || !cell_length(row, 0)) && first_entry(row) < row->count;
}

/* A header's tab was no indent if a row has a cell under it. */
static void add_unnamed_column(struct columns *columns, char *line)
{
	struct row row;

	row_split_at(line, '\t', &row);
	if (is_blank(*line) || is_comment_line(line) || row.count != columns->count + 1 ||
	    resembles_entry(&row, 0))
		return;
	columns->count++;
	columns->indicator++;
	columns->url++;
	columns->extent++;
	columns->rivals <<= 1;
	columns->is_indented = false;
}

bool read_headed_row(struct parser *parser, char *line)
{
	struct columns *columns = &parser->clues.columns;
	struct row row;

	if (columns->is_indented)
		add_unnamed_column(columns, line);
	if (columns->is_indented || columns->count == 1 || parser->clues.starts_as_hosts ||
	    parser->clues.is_adblock || (!columns->indicator && *line != columns->separator))
		return false;
	row_split_at(line, columns->separator, &row);
	if (!has_width(&row, columns->count) || has_comment(line, &row) || is_quoted_whole(&row))
		return false;
	if (has_indicator(columns, &row)) {
		if (columns->unconfirmed)
			settle_header(parser, &row);
		return columns->count && read_cell(parser, &row, columns->indicator);
	}
	return !columns->unconfirmed && *line != ';' && lacks_entry(columns, &row) &&
	       parser_reject(parser, no_indicator);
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
	if (columns->unconfirmed && columns->header == HEADER_ROW)
		settle_header(parser, &row);
	if (read_name_list(parser, &row))
		return true;
	at = known_column(parser, &row);
	if (at < row.count)
		return read_cell(parser, &row, at);
	at = first_entry(&row);
	if (at == row.count)
		return read_words(parser, &row);
	if (contradicts_layout(columns, &row, at))
		return parser_reject(parser, no_indicator);
	if (columns->header == HEADER_UNKNOWN)
		columns->indicator = at;
	else if (!columns_are_named(columns))
		*columns = (struct columns){ .count = row.count, .indicator = at };
	return read_cell(parser, &row, at);
}
