// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* CSV and TSV. Only the indicator column counts: the others hold dates, reporters and links. */
#include "formats/formats.h"
#include "formats/url_syntax.h"

#define MAX_COLUMNS 64
#define SEPARATORS ",;\t|"

struct row {
	char separator;
	bool is_open; /* its last cell's quote is not closed, so the cell goes on in the next line
		       */
	size_t count;
	char *starts[MAX_COLUMNS]; /* past any blanks and opening quote */
	char *ends[MAX_COLUMNS];
};

int indicator_rank(const char *name, size_t length)
{
	if (is_one_of(
		    name, length,
		    " cidr ip url domain ipv4 ipv6 ip_address ipaddress ip-address ip_addr dst_ip dstip src_ip srcip source_ip hostname fqdn domain_name indicator ioc ioc_value network subnet prefix ip_prefix range start first from start_ip ip_start first_ip ip_from range_start ip_range_start ") ||
	    (length == 10 && starts_with(name, "ip address")))
		return BEST_INDICATOR_RANK;
	return is_one_of(name, length, " address addr host value entry ips urls domains ");
}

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
static char find_separator(char *line, const char *end)
{
	char *at = *line == '"' ? closing_quote(line + 1, end) : line;

	at = at ? strpbrk(at, SEPARATORS "#") : NULL;
	if (!at || *at == '#' || (*at == ';' && at[-1] == ' ') ||
	    (*at == '\t' && *skip_blanks(at) == '#'))
		return '\0';
	return *at;
}

static void split_row(char *line, struct row *row)
{
	char *line_end = line + strlen(line);

	row->separator = find_separator(line, line_end);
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

static size_t field_length(const struct row *row, size_t at)
{
	return row->ends[at] - row->starts[at];
}

static bool field_is(const struct row *row, size_t at, const char *words)
{
	return at < row->count && is_one_of(row->starts[at], field_length(row, at), words);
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
		int rank = indicator_rank(row->starts[at], field_length(row, at));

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
	columns.has_range_end =
		field_is(row, columns.indicator + 1,
			 " end last to end_ip ip_end last_ip ip_to range_end ip_range_end ");
	columns.has_prefix_length =
		field_is(row, columns.indicator + 1,
			 " prefix prefixlen prefix_length length mask netmask cidr ");
	parser->columns = columns;
	return true;
}

bool is_table_row(char *line)
{
	struct row row;

	split_row(line, &row);
	return row.count > 1 &&
	       (first_entry(&row) < row.count || header_rank(&row, &(size_t){ 0 }));
}

void read_commented_header(struct parser *parser, char *text)
{
	struct row row;

	if (parser_has_content(parser))
		return;
	split_row((char *)skip_blanks(text), &row);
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
		split_row(lines[at], &row);
		if (row.count == 1 || (rows++ && row.count != columns))
			return;
		columns = row.count;
	}
	parser->urls_have_columns = rows > 1;
}

static bool is_bare_url(const struct parser *parser, const char *line, const struct row *row)
{
	size_t scheme = url_scheme_length(line, strlen(line));

	if (parser->urls_have_columns || row->separator == '\t' || row->starts[0] != line ||
	    (parser->columns.from_header && parser->columns.count > 1 &&
	     (!parser->columns.indicator || parser->columns.count == row->count)))
		return false;
	return scheme &&
	       memchr(line + scheme, '/', field_length(row, 0) - MIN(scheme, field_length(row, 0)));
}

static bool read_field(struct parser *parser, const struct row *row, size_t at)
{
	char *out = row->starts[at];

	if (!url_scheme_length(out, field_length(row, at)) && read_address(parser, out))
		return true;
	out = find_or_end(out, row->ends[at], '"');
	for (const char *in = out; in < row->ends[at]; in += 1 + (in[0] == '"' && in[1] == '"'))
		*out++ = *in;
	*out = '\0';
	parser->has_annotated_names = true;
	return read_plain(parser, row->starts[at]);
}

/* The indicator column of a row that fits the known layout, or the row's column count. */
static size_t known_column(struct parser *parser, const struct row *row)
{
	struct columns *columns = &parser->columns;
	bool fits = columns->indicator < row->count && resembles_entry(row, columns->indicator);

	if (columns->unconfirmed && !(fits && row->count == columns->count))
		*columns = (struct columns){};
	columns->unconfirmed = false;
	return columns->count && fits && (columns->from_header || row->count == columns->count) ?
		       columns->indicator :
		       row->count;
}

/* A row of several names and nothing else is a list of them. */
static bool read_name_list(struct parser *parser, const struct row *row)
{
	struct name name;

	if (row->count < MIN_ENTRIES_IN_A_ROW || row->count == MAX_COLUMNS ||
	    parser->columns.from_header)
		return false;
	for (size_t at = 0; at < row->count; at++)
		if (parse_name(row->starts[at], field_length(row, at), &name) || name.labels == 1)
			return false;
	for (size_t at = 0; at < row->count; at++)
		parser_add_name_text(parser, row->starts[at], field_length(row, at), RULE_DOMAIN);
	return true;
}

bool read_table_row(struct parser *parser, char *line)
{
	struct columns *columns = &parser->columns;
	struct row row;
	size_t at;

	split_row(line, &row);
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
		return read_field(parser, &row, at);
	at = first_entry(&row);
	if (at == row.count)
		return read_header(parser, &row) || parser_reject(parser, not_understood);
	if (at && (columns->from_header ? columns->count > 1 : columns->count == row.count))
		return parser_reject(parser, "the indicator column holds no address, name or URL");
	if (columns->from_header && columns->count == row.count)
		return parser_reject(parser, "the indicator column holds no address, name or URL");
	if (!columns->from_header)
		*columns = (struct columns){ .count = row.count, .indicator = at };
	return read_field(parser, &row, at);
}
