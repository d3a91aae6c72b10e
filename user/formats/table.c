// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* CSV and TSV. Only the indicator column counts: the others hold dates, reporters and links. */
#include "formats/formats.h"
#include "formats/row.h"
#include "formats/url_syntax.h"

static const char sure_headers[] =
	" cidr ip url domain ipv4 ipv6 ip_address ipaddress ip-address ip_addr dst_ip dstip src_ip"
	" srcip source_ip hostname fqdn domain_name indicator ioc ioc_value network subnet prefix"
	" ip_prefix range start first from start_ip ip_start first_ip ip_from range_start"
	" ip_range_start ";
static const char likely_headers[] = " address addr host value entry ips urls domains ";
static const char range_end_headers[] =
	" end last to end_ip ip_end last_ip ip_to range_end ip_range_end ";
static const char prefix_length_headers[] =
	" prefix prefixlen prefix_length length mask netmask cidr ";

int indicator_rank(const char *name, size_t length)
{
	if (is_one_of(name, length, sure_headers) ||
	    (length == strlen("ip address") && starts_with(name, "ip address")))
		return BEST_INDICATOR_RANK;
	return is_one_of(name, length, likely_headers);
}

static bool cell_is(const struct row *row, size_t at, const char *words)
{
	return at < row->count && is_one_of(row->starts[at], cell_length(row, at), words);
}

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

static int header_rank(const struct row *row, size_t *indicator)
{
	int best_rank = 0;

	for (size_t at = 0; at < row->count; at++) {
		int rank = indicator_rank(row->starts[at], cell_length(row, at));

		if (rank > best_rank) {
			best_rank = rank;
			*indicator = at;
		}
	}
	return best_rank;
}

static bool read_header(struct parser *parser, const struct row *row)
{
	struct columns columns = { .count = row->count, .from_header = true };

	if (!header_rank(row, &columns.indicator))
		return false;
	columns.has_range_end = cell_is(row, columns.indicator + 1, range_end_headers);
	columns.has_prefix_length = cell_is(row, columns.indicator + 1, prefix_length_headers);
	parser->columns = columns;
	return true;
}

bool is_table_row(char *line)
{
	struct row row;

	row_split(line, &row);
	return row.count > 1 &&
	       (first_entry(&row) < row.count || header_rank(&row, &(size_t){ 0 }));
}

void read_commented_header(struct parser *parser, char *text)
{
	struct row row;

	if (parser_has_content(parser))
		return;
	row_split((char *)skip_blanks(text), &row);
	if (row.count > 1 && first_entry(&row) == row.count && read_header(parser, &row))
		parser->columns.unconfirmed = true;
}

/* A URL may hold commas, so bare ones start a table only if every line has as many. */
void preview_table(struct parser *parser, char *const *lines, size_t count)
{
	size_t columns = 0, rows = 0;

	for (size_t at = 0; at < count; at++) {
		struct row row;

		if (!url_scheme_length(lines[at], strlen(lines[at])))
			continue;
		row_split(lines[at], &row);
		if (row.count == 1 || (rows++ && row.count != columns))
			return;
		columns = row.count;
	}
	parser->urls_have_columns = rows > 1;
}

/* Whether the header says that this row is more than a URL with separators in it. */
static bool header_claims(const struct columns *columns, const struct row *row)
{
	return columns->from_header && columns->count > 1 &&
	       (!columns->indicator || columns->count == row->count);
}

static bool is_bare_url(const struct parser *parser, const char *line, const struct row *row)
{
	size_t length = cell_length(row, 0), scheme;

	if (parser->urls_have_columns || row->separator == '\t' || row->starts[0] != line ||
	    header_claims(&parser->columns, row))
		return false;
	scheme = url_scheme_length(line, length);
	return scheme && memchr(line + scheme, '/', length - scheme);
}

static bool read_cell(struct parser *parser, const struct row *row, size_t at)
{
	const char *cell = row->starts[at];

	if (!url_scheme_length(cell, cell_length(row, at)) && read_address(parser, cell))
		return true;
	parser->has_annotated_names = true;
	return read_plain(parser, cell_unquote(row, at));
}

/* The indicator column of a row that fits the known layout, or the row's column count. */
static size_t known_column(struct parser *parser, const struct row *row)
{
	struct columns *columns = &parser->columns;
	bool fits = columns->indicator < row->count && resembles_entry(row, columns->indicator);

	if (columns->unconfirmed && !(fits && row->count == columns->count))
		*columns = (struct columns){};
	columns->unconfirmed = false;
	if (columns->count && fits && (columns->from_header || row->count == columns->count))
		return columns->indicator;
	return row->count;
}

/* Whether a row whose entry is in the wrong column, `at`, is a bad row and no new table. */
static bool contradicts_layout(const struct columns *columns, const struct row *row, size_t at)
{
	bool same_width = columns->count == row->count;

	if (columns->from_header)
		return same_width || (at && columns->count > 1);
	return same_width && at;
}

/* A row of several names and nothing else is a list of them. */
static bool read_name_list(struct parser *parser, const struct row *row)
{
	struct name name;

	if (row->count < MIN_ENTRIES_IN_A_ROW || row->count == MAX_COLUMNS ||
	    parser->columns.from_header)
		return false;
	for (size_t at = 0; at < row->count; at++)
		if (parse_name(row->starts[at], cell_length(row, at), &name) || name.labels == 1)
			return false;
	for (size_t at = 0; at < row->count; at++)
		parser_add_name_text(parser, row->starts[at], cell_length(row, at), RULE_DOMAIN);
	return true;
}

bool read_table_row(struct parser *parser, char *line)
{
	struct columns *columns = &parser->columns;
	struct row row;
	size_t at;

	row_split(line, &row);
	if (row.count == 1)
		return !parser_has_content(parser) && read_header(parser, &row);
	if (row.is_open && columns->count)
		return parser_hold_row(parser, line);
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
		return read_header(parser, &row) || parser_reject(parser, not_understood);
	if (contradicts_layout(columns, &row, at))
		return parser_reject(parser, "the indicator column holds no address, name or URL");
	if (!columns->from_header)
		*columns = (struct columns){ .count = row.count, .indicator = at };
	return read_cell(parser, &row, at);
}
