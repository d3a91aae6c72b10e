// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* An address, name or URL at the start of a line or column. */
#include "formats/formats.h"
#include "formats/url_syntax.h"

#define GAP " \t,;|\"'"
#define EMULE_MAX_BLOCKED_LEVEL 127

static bool ends_entry(char byte)
{
	return strchr(GAP "#", byte);
}

/* The start of the next column; "" where a comment or the line's end comes first. */
static const char *next_column(const char *text)
{
	if (*text == ' ' && *skip_blanks(text) == ';')
		return "";
	text += strspn(text, GAP);
	return *text == '#' ? "" : text;
}

static const char *scan_whole_number(const char *text, unsigned long *number)
{
	char *end;

	if (!is_digit(*text))
		return NULL;
	*number = strtoul(text, &end, 10);
	return ends_entry(*end) ? end : NULL;
}

/* Also takes [brackets], a %zone and a :port. */
static const char *scan_endpoint(const char *text, struct span *span, const char **problem)
{
	const char *end = scan_span(text + (*text == '['), span, problem);
	unsigned long port;

	if (end && *end == '%')
		end += strcspn(end, GAP "]");
	if (end && *text == '[' && *end++ != ']')
		return NULL;
	if (end && *end == ':')
		end = scan_whole_number(end + 1, &port);
	return end && ends_entry(*end) ? end : NULL;
}

static void say_one_a_line(struct parser *parser)
{
	if (!parser->said_one_a_line)
		parser_remark(
			parser,
			"only the first counts, here and below; put one entry on each line, or write a range as FIRST-LAST");
	parser->said_one_a_line = true;
}

static bool read_address_list(struct parser *parser, const char *text)
{
	const char *problem;
	struct span span;
	size_t count = 0;

	for (const char *at = text; *at; at = next_column(at), count++)
		if (!(at = scan_endpoint(at, &span, &problem)))
			return false;
	for (; count >= MIN_ENTRIES_IN_A_ROW && *text; text = next_column(text)) {
		text = scan_endpoint(text, &span, &problem);
		parser_add_span(parser, &span);
	}
	return count >= MIN_ENTRIES_IN_A_ROW;
}

static const char permitted[] = "an eMule range whose level permits it";

static bool is_permitted(const struct parser *parser, const char *rest)
{
	unsigned long level;

	return *skip_blanks(rest) == ',' && !parser->columns.from_header &&
	       scan_whole_number(next_column(rest), &level) && level > EMULE_MAX_BLOCKED_LEVEL &&
	       level <= UINT8_MAX && (*rest == ' ' || strchr(rest + 1, ','));
}

/* Whether two addresses side by side are a range's ends, as in DShield's and eMule's tables. */
static bool is_range(const struct parser *parser, const struct span *first, const struct span *last,
		     const char *rest)
{
	struct span prefix;
	unsigned long length;

	if (last->first != last->last || last->family != first->family ||
	    last->first < first->first)
		return false;
	if (parser->columns.has_range_end || (starts_with(rest, " , ") && is_digit(rest[3])))
		return true;
	if (scan_whole_number(next_column(rest), &length) &&
	    length <= (unsigned long)family_bits(first->family)) {
		prefix = span_of_prefix(first->family, first->first, (int)length);
		if (prefix.first == first->first && prefix.last == last->first)
			return true;
	}
	return !parser->columns.from_header && (uint8_t)first->first == 0 &&
	       (uint8_t)last->first == 255;
}

static bool read_after_host(struct parser *parser, const char *text, struct span *span,
			    const char *next)
{
	const char *problem, *end;
	unsigned long length;
	struct span second;

	if (parser->columns.has_prefix_length && scan_whole_number(next, &length)) {
		if (length > (unsigned long)family_bits(span->family))
			return parser_reject(parser, "the prefix length column is out of range");
		*span = span_of_prefix(span->family, span->first, (int)length);
	} else if (!(end = scan_endpoint(next, &second, &problem))) {
		return parser_add_span(parser, span);
	} else if (span->family == IPV4 && second.family == IPV4 &&
		   netmask_length(second.first) >= 8) {
		*span = span_of_prefix(IPV4, span->first, netmask_length(second.first));
	} else if (is_range(parser, span, &second, end)) {
		span->last = second.first;
		if (is_permitted(parser, end))
			return parser_skip(parser, permitted);
	} else if (parser->columns.has_range_end) {
		return parser_reject(parser,
				     "the range is reversed; write its lower address first");
	} else if (!parser->columns.from_header) {
		if (read_address_list(parser, text))
			return true;
		say_one_a_line(parser);
	}
	return parser_add_span(parser, span);
}

bool read_address(struct parser *parser, const char *text)
{
	const char *problem, *next;
	struct span span, second;
	const char *end = scan_endpoint(text, &span, &problem);

	if (!end)
		return problem && parser_reject(parser, problem);
	next = next_column(end);
	if (!*next)
		return parser_add_span(parser, &span);
	if (memchr(text, '-', end - text)) {
		if (is_permitted(parser, end))
			return parser_skip(parser, permitted);
	} else if (span.first == span.last) {
		return read_after_host(parser, text, &span, next);
	}
	if (!parser->columns.from_header && scan_endpoint(next, &second, &problem)) {
		if (read_address_list(parser, text))
			return true;
		say_one_a_line(parser);
	}
	return parser_add_span(parser, &span);
}

/* Feeds do not always escape a path's spaces, but words that end in no file name are a remark. */
static size_t url_length(const char *text)
{
	size_t word = strcspn(text, " \t"), column = word + strcspn(text + word, "\t#;");
	const char *last;

	while (column > word && text[column - 1] == ' ')
		column--;
	last = memrchr(text, ' ', column);
	if (!last ||
	    !memchr(text + url_scheme_length(text, word), '/',
		    word - url_scheme_length(text, word)) ||
	    strstr(last, "://") || is_digit(last[1]))
		return word;
	return memchr(last, '/', text + column - last) || memchr(last, '.', text + column - last) ?
		       column :
		       word;
}

static bool read_bare_url(struct parser *parser, const char *text, size_t host_length)
{
	const char *path = text + host_length + strcspn(text + host_length, "/?");
	struct span address;
	struct name name;

	if (scan_address(text, &address) == text + host_length) {
		/* 192.0.2.0/2x is a mistyped CIDR. */
		if (strlen(path) < 2 || (is_digit(path[1]) && !strpbrk(path + 1, "./")))
			return parser_reject(
				parser,
				"a prefix length is a number, and a URL starts with http://");
	} else if (parse_name(text, host_length, &name) || name.labels == 1) {
		return parser_reject(parser, not_understood);
	}
	if (strchr(path, '*'))
		return parser_skip(parser, "a URL with a wildcard");
	return parser_add_url(parser, text, url_length(text), 0);
}

static bool read_name_list(struct parser *parser, const char *text)
{
	size_t count = 0, length;
	struct name name;

	for (const char *at = text; *at && *at != '#'; at = skip_blanks(at + length), count++) {
		length = strcspn(at, " \t");
		if (parse_name(at, length, &name) || name.labels == 1)
			return false;
	}
	for (; *text && *text != '#'; text = skip_blanks(text + length))
		parser_add_name_text(parser, text, length = strcspn(text, " \t"), RULE_DOMAIN);
	return count;
}

static bool read_name(struct parser *parser, const char *text, size_t length, const char *rest)
{
	size_t marker = starts_with(text, "*.") ? 2 : *text == '.' || *text == '=';
	struct name name;
	const char *problem = parse_name(text + marker, length - MIN(length, marker), &name);

	if (problem && memchr(text + marker, '*', length - MIN(length, marker)) &&
	    memchr(text, '.', length) && !is_digit(*text))
		return parser_skip(parser, "a wildcard in the middle of a name");
	if (problem || (name.labels == 1 && (!marker || *text == '=')))
		return parser_reject(parser, problem ?: not_understood);
	if (is_file_name(&name))
		return parser_skip(parser, "a file name, not a domain");
	if (*rest == ' ' && (is_label_byte(*skip_blanks(rest)) || *skip_blanks(rest) == '(') &&
	    !marker) {
		if (read_name_list(parser, text))
			return true;
		if (!parser_has_content(parser)) {
			parser->doubtful_name = name;
			parser->doubtful_line = parser->line;
			return true;
		}
		parser->has_annotated_names = true;
	}
	return parser_add_name(parser, &name, *text == '=' ? RULE_SELF : RULE_DOMAIN);
}

bool read_plain(struct parser *parser, char *line)
{
	size_t host_length = strcspn(line, " \t#;:/?");
	const char *rest = line + host_length;

	if (url_scheme_length(line, strlen(line)))
		return parser_add_url(parser, line, url_length(line), 0);
	if (read_address(parser, line))
		return true;
	if (*rest == ':' && is_digit(rest[1]))
		rest += 1 + strspn(rest + 1, "0123456789");
	if (*rest == '/' || *rest == '?')
		return read_bare_url(parser, line, host_length);
	if (*rest == ':')
		return parser_reject(parser, strchr(rest + 1, ':') && !strchr(line, ' ') ?
						     "not a valid IPv6 address" :
						     not_understood);
	return read_name(parser, line, host_length, rest);
}
