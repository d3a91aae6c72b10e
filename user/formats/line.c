// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "formats/line.h"

#include "formats/formats.h"
#include "formats/row.h"

#define MAX_LINES_IN_A_ROW 50
#define PREVIEW_LINES 24
#define PREVIEW_BYTES 32768

/* PeerGuardian comes early because its labels can look like any other format. */
static const format_fn formats[] = {
	read_json,	read_adblock, read_peerguardian, read_dnsmasq, read_unbound,
	read_ipset,	read_tor,     read_hosts,	 read_rpz,     read_adblock_fragment,
	read_table_row, read_plain,
};

/* Blanks, and what pasting leaves: byte-order marks, no-break and zero-width spaces. */
static size_t invisible_at(const char *text, size_t length)
{
	if (length && (is_blank(*text) || *text == '\f' || *text == '\x1a'))
		return 1;
	if (length < 2 || !(*text & 0x80))
		return 0;
	if (!memcmp(text, "\xc2\xa0", 2))
		return 2;
	if (length >= 3 && (!memcmp(text, "\xef\xbb\xbf", 3) || !memcmp(text, "\xe2\x80\x8b", 3)))
		return 3;
	return 0;
}

static size_t invisible_before(const char *end, size_t length)
{
	size_t longest = length && end[-1] & 0x80 ? 3 : 1;

	for (size_t size = 1; size <= MIN(length, longest); size++)
		if (invisible_at(end - size, size) == size)
			return size;
	return 0;
}

static __always_inline char *trim_up_to(char *text, size_t length, char kept)
{
	size_t size;

	while ((size = invisible_at(text, length)) && *text != kept) {
		text += size;
		length -= size;
	}
	while ((size = invisible_before(text + length, length)) && text[length - 1] != kept)
		length -= size;
	text[length] = '\0';
	return text;
}

static char *trim(char *text, size_t length)
{
	return trim_up_to(text, length, '\0');
}

/* A spreadsheet quotes a line of one column whole, and pads it with empty columns. */
static char *unwrap(char *line)
{
	char quote = *line, *out = line;
	const char *in = line + 1;

	if (quote != '"' && quote != '\'')
		return line;
	while (*in && (*in != quote || in[1] == quote))
		in += 1 + (*in == quote);
	if (!*in || in[1 + strspn(in + 1, ",;\t \"")])
		return line;
	for (const char *from = line + 1; from < in; from += 1 + (*from == quote))
		*out++ = *from;
	return trim(line, out - line);
}

/* Reports write 192.0.2[.]1, so that nobody follows it by accident. */
static void refang(char *line)
{
	char *out = strchr(line, '[');

	for (const char *in = out; in && (*out = *in); in++, out++) {
		if (*in == '[' && (in[1] == '.' || in[1] == ':') && in[2] == ']') {
			*out = in[1];
			in += 2;
		}
	}
}

static char *lower(const char *line, size_t length, char *work)
{
	size_t at = 0;

	for (; at + 8 <= length; at += 8)
		memcpy(work + at, &(uint64_t){ lower_eight(load_u64(line + at)) }, 8);
	for (; at < length; at++)
		work[at] = (char)ascii_lower((uint8_t)line[at]);
	return work;
}

static char *prepare(const char *line, size_t length, char *work)
{
	return unwrap(trim(lower(line, length, work), length));
}

static bool is_blank_row(const char *line)
{
	while (*line == ',' || *line == ';' || *line == '"' || is_blank(*line))
		line++;
	return !*line;
}

static void read_comment(struct parser *parser, char *line)
{
	if (*line == '!' && starts_with(skip_blanks(line + 1), "title:"))
		parser->clues.is_adblock = true;
	else if (*line == '#' && !(parser->clues.is_adblock && read_adblock(parser, line)))
		read_commented_header(parser, line + 1);
}

/* Most lines of most lists are one bare address or name, and need none of the rest. */
static bool read_bare(struct parser *parser, const char *line, size_t length)
{
	const char *end, *problem;
	struct span span;
	struct name name;

	if (is_digit(*line) && (end = scan_span(line, &span, &problem)) && end == line + length)
		return parser_add_span(parser, &span);
	if (parser->clues.is_adblock || parser->clues.in_parentheses ||
	    parse_ascii_name(line, length, &name) || name.labels == 1 || is_file_name(&name))
		return false;
	return parser_add_name(parser, &name, RULE_DOMAIN);
}

/*
 * Adds a line to a row with a line break in a cell, and reads it once its quotes pair up. False if
 * the line shows that the row's quote was a stray one.
 */
static bool continue_row(struct parser *parser, const char *line)
{
	enum quote_effect effect = quote_effect_of(line);
	__cleanup_free char *row = NULL;

	if (effect == QUOTE_IS_STRAY) {
		parser_drop_row(parser);
		return false;
	}
	parser_hold_row(parser, line);
	if (effect == CELL_GOES_ON) {
		if (parser->held_lines > MAX_LINES_IN_A_ROW)
			parser_drop_row(parser);
		return true;
	}
	row = must(strndup(parser->held_row.data, parser->held_row.bytes - 1));
	parser->held_row.bytes = parser->held_lines = 0;
	return read_table_row(parser, row) || parser_reject(parser, not_understood);
}

/* With no blank, separator or second colon, no other format could claim it. */
static bool is_lone_url(const struct parser *parser, const char *text)
{
	const struct clues *clues = &parser->clues;

	if (!starts_with(text, "http://") && !starts_with(text, "https://"))
		return false;
	return !clues->columns.header && !clues->is_adblock && !clues->in_parentheses &&
	       !strpbrk(text + strlen("http:/"), " \t,;|:");
}

static bool read_by_header(struct parser *parser, const char *line, size_t length, char *work)
{
	const struct columns *columns = &parser->clues.columns;
	char *text;

	if (!columns_are_named(columns) ||
	    (!columns->indicator && !columns->is_indented && *line != '\t'))
		return false;
	text = trim_up_to(lower(line, length, work), length, '\t');
	refang(text);
	return !memchr(line, '\0', length) && read_headed_row(parser, text);
}

bool parse_line(struct parser *parser, const char *line, size_t length, char *work)
{
	char *text;

	parser->written = line;
	if (unlikely(parser->held_lines) &&
	    continue_row(parser, trim(lower(line, length, work), length)))
		return true;
	if (read_bare(parser, line, length) || read_by_header(parser, line, length, work))
		return true;
	text = prepare(line, length, work);
	if (is_comment_line(text)) {
		read_comment(parser, text);
		return true;
	}
	if (memchr(line, '\0', length))
		return false;
	if (is_blank_row(text))
		return true;
	refang(text);
	if (is_lone_url(parser, text))
		return parser_add_url(parser, text, strlen(text), 0);
	/* No other format starts with a quote once a table has begun. */
	if (*text == '"' && columns_are_named(&parser->clues.columns) &&
	    read_table_row(parser, text))
		return true;
	for (size_t at = 0; at < ARRAY_SIZE(formats); at++)
		if (formats[at](parser, text))
			break;
	return true;
}

void parse_preview(struct parser *parser, const char *text, size_t length)
{
	__cleanup_free char *copy = must(strndup(text, MIN(length, PREVIEW_BYTES)));
	char *lines[PREVIEW_LINES], *rest = copy;
	size_t count = 0;

	for (char *line; count < PREVIEW_LINES && (line = strsep(&rest, "\r\n")) && rest;) {
		line = prepare(line, strlen(line), line);
		if (!is_comment_line(line) && !is_blank_row(line))
			lines[count++] = line;
	}
	parser_drop_row(parser);
	parser->clues = (struct clues){ .understood_before = list_understood(parser->list),
					.columns = parser->clues.columns };
	/* A table may be cut into several files, with its header in the first. */
	parser->clues.columns.unconfirmed = true;
	preview_hosts(parser, lines, count);
	preview_table(parser, lines, count);
}
