// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* An address at the start of a line or column, and what the columns after it add. */
#include "formats/formats.h"

#define GAP " \t,;|\"'"
#define EMULE_MAX_BLOCKED_LEVEL 127

const char only_the_first[] =
	"only the first counts, here and below; put one entry on each line, or write a range as FIRST-LAST";

static bool ends_entry(char byte)
{
	return strchr(GAP "#", byte);
}

static const char *next_column(const char *text)
{
	return skip_separators(text, GAP);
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

/* Another address follows `first`, and the two are no range. */
static bool read_several(struct parser *parser, const char *text, const struct span *first)
{
	const struct columns *columns = &parser->clues.columns;

	if (columns->header && columns->count > 1)
		return parser_add_span(parser, first);
	if (read_address_list(parser, text))
		return true;
	parser_remark_once(parser, only_the_first);
	return parser_add_span(parser, first);
}

static const char permitted[] = "an eMule range whose level permits it";

static bool is_permitted(const struct parser *parser, const char *rest)
{
	unsigned long level;

	return *skip_blanks(rest) == ',' && !columns_are_named(&parser->clues.columns) &&
	       scan_whole_number(next_column(rest), &level) && level > EMULE_MAX_BLOCKED_LEVEL &&
	       level <= UINT8_MAX && (*rest == ' ' || strchr(rest + 1, ','));
}

/* Whether two addresses side by side are a range's ends, as in DShield's and eMule's tables. */
static bool is_range(const struct parser *parser, const struct span *first, const struct span *last,
		     const char *rest, bool is_named)
{
	struct span prefix;
	unsigned long length;

	if (last->first != last->last || last->family != first->family ||
	    last->first < first->first)
		return false;
	if (is_named || (starts_with(rest, " , ") && is_digit(rest[3])))
		return true;
	if (scan_whole_number(next_column(rest), &length) &&
	    length <= (unsigned long)family_bits(first->family)) {
		prefix = span_of_prefix(first->family, first->first, (int)length);
		if (prefix.first == first->first && prefix.last == last->first)
			return true;
	}
	/* From a hosts file's sink address, the range would take in much of the Internet. */
	if (is_sink(first) && (last->first - first->first) >> 24)
		return false;
	return !columns_are_named(&parser->clues.columns) && (uint8_t)first->first == 0 &&
	       (uint8_t)last->first == 255;
}

static const char no_prefix_length[] = "the prefix length column holds no prefix length or netmask";

/* Takes "24", "/24", and the "24.0" of a column that was read as real numbers. */
static bool read_prefix_cell(struct parser *parser, const struct span *host, const char *cell)
{
	const char *digits = cell + (*cell == '/');
	struct span network;
	char *end;
	unsigned long length = strtoul(digits, &end, 10);

	if (!is_digit(*digits) || !ends_entry(end[starts_with(end, ".0") ? 2 : 0]) ||
	    length > (unsigned long)family_bits(host->family))
		return parser_reject(parser, no_prefix_length);
	network = span_of_prefix(host->family, host->first, (int)length);
	return network.first == host->first ? parser_add_span(parser, &network) :
					      parser_reject(parser, not_a_network);
}

/* A cell that a header names as a range's end or a prefix length, and that holds no address. */
static bool read_other_extent(struct parser *parser, const struct span *host, const char *cell)
{
	const struct columns *columns = &parser->clues.columns;

	if (columns->has_prefix_length && (is_digit(*cell) || *cell == '/'))
		return read_prefix_cell(parser, host, cell);
	if (columns->has_range_start && columns->has_range_end && is_digit(*cell) &&
	    !ends_entry(cell[count_digits(cell)]))
		return parser_reject(parser, "the range's end is no address");
	return parser_add_span(parser, host);
}

/* A wildcard mask starts with 0, and a mistyped netmask with 255. */
static bool resembles_mask(const struct span *span)
{
	return span->family == IPV4 && span->first == span->last &&
	       (span->first >> 24 == 0 || span->first >> 24 == 255);
}

static bool read_after_host(struct parser *parser, const char *text, struct span *span,
			    const char *next, bool is_named)
{
	const struct columns *columns = &parser->clues.columns;
	const char *problem, *end;
	struct span second;

	if (!is_digit(*next) && is_one_of(next, word_length(next), " to " EN_DASH " netmask mask "))
		next = after_word(next);
	if (!(end = scan_endpoint(next, &second, &problem)))
		return is_named ? read_other_extent(parser, span, next) :
				  parser_add_span(parser, span);
	if (span->family == IPV4 && second.family == IPV4 && netmask_length(second.first) >= 8) {
		*span = span_of_prefix(IPV4, span->first, netmask_length(second.first));
	} else if (is_range(parser, span, &second, end, is_named && columns->has_range_end)) {
		span->last = second.first;
		if (is_permitted(parser, end))
			return parser_skip(parser, permitted);
	} else if (is_named && columns->has_range_end) {
		return parser_reject(parser,
				     "the range is reversed; write its lower address first");
	} else if (is_named && resembles_mask(&second)) {
		return parser_reject(parser, no_prefix_length);
	} else {
		return read_several(parser, text, span);
	}
	return parser_add_span(parser, span);
}

bool read_address(struct parser *parser, const char *text, const char *extent)
{
	const char *problem, *next;
	struct span span, second;
	const char *end = scan_endpoint(text, &span, &problem);

	if (!end)
		return problem && parser_reject(parser, problem);
	next = extent ?: next_column(end);
	if (!*next)
		return parser_add_span(parser, &span);
	if (memchr(text, '-', end - text)) {
		if (is_permitted(parser, end))
			return parser_skip(parser, permitted);
	} else if (span.first == span.last) {
		return read_after_host(parser, text, &span, next, extent);
	}
	if (scan_endpoint(next, &second, &problem))
		return read_several(parser, text, &span);
	return parser_add_span(parser, &span);
}
