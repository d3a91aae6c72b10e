// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Hosts files: a sink address, then the names that it swallows. */
#include "base/local_use.h"
#include "formats/formats.h"

#define SEPARATORS " \t,;\""
#define MIN_SHARED_SINK_LINES 3

static size_t name_length(const char *text)
{
	return strcspn(text, SEPARATORS "#");
}

static bool is_own_name(const char *name, size_t length)
{
	static const char own[] = " localhost localhost.localdomain localhost4 localhost6"
				  " localhost4.localdomain4 localhost6.localdomain6 broadcasthost ";

	/* The first letter spares most names the search. */
	if (*name == 'l' || *name == 'b')
		return is_one_of(name, length, own);
	return starts_with(name, "ip6-") && !memchr(name, '.', length);
}

/* Returns where the names start, or NULL if the line is not an address and then a word. */
static const char *scan_mapping(const char *line, struct span *address)
{
	const char *end = scan_address(line + (*line == '"'), address);

	if (!end && line[0] == '0' && is_blank(line[1])) {
		*address = (struct span){};
		end = line + 1;
	}
	if (end && *end == '%')
		end += strcspn(end, SEPARATORS);
	if (!end || !*end || !strchr(SEPARATORS, *end))
		return NULL;
	end = skip_separators(end, SEPARATORS);
	return is_label_byte(*end) || *end & 0x80 || *end == '*' ? end : NULL;
}

/* 0 if the first word is no name. */
static size_t count_labels(const char *text)
{
	struct name name;

	return parse_name(text, name_length(text), &name) ? 0 : name.labels;
}

static bool is_dotted_name(const char *text)
{
	return count_labels(text) > 1;
}

/* Some files send every name to a web server of their own instead of to 0.0.0.0. */
void preview_hosts(struct parser *parser, char *const *lines, size_t count)
{
	size_t sunk = 0, others = 0, mappings = 0, shared = 0;
	struct span sink = {}, address;
	bool has_own_name = false;

	for (size_t at = 0; at < count; at++) {
		const char *names = scan_mapping(lines[at], &address);
		bool is_own = names && is_own_name(names, name_length(names));

		if (!names)
			continue;
		has_own_name |= is_own;
		if (is_own || is_sink(&address)) {
			sunk++;
			continue;
		}
		others++;
		if (is_dotted_name(names)) {
			sink = mappings++ ? sink : address;
			shared += span_covers(&sink, &address);
		}
	}
	parser->clues.starts_as_hosts = sunk > others;
	parser->clues.names_localhost = has_own_name;
	if (shared == mappings && shared >= MIN_SHARED_SINK_LINES && shared * 2 > count) {
		parser->clues.shared_sink = sink;
		parser->clues.starts_as_hosts |= has_own_name;
	}
}

static void add_names(struct parser *parser, const char *text)
{
	while (*text) {
		size_t length = name_length(text);
		size_t wildcard = starts_with(text, "*.") ? 2 : 0;
		struct name name;
		const char *problem = parse_name(text + wildcard, length - wildcard, &name);

		/* A single label is a machine's own name, as in "127.0.1.1 myhost". */
		if (problem && strncmp(text, "0.0.0.0", length) != 0) {
			parser_reject(parser, problem);
			return;
		}
		if (!problem && name.labels > 1 && !is_own_name(text, length))
			parser_add_name(parser, &name, wildcard ? RULE_DOMAIN : RULE_SELF);
		text = skip_separators(text + length, SEPARATORS);
	}
}

/* "0.0.0.0 - 0.255.255.255", "0.0.0.0,0.255.255.255" and "127.0.0.1 5" are no mappings. */
static bool continues_address(const char *text)
{
	struct span other;
	const char *end = scan_address(text, &other);

	if (*text == '-' || !text[count_digits(text)])
		return true;
	return end && other.first && *end != '.' && !is_label_byte(*end);
}

/* A feed that lists 127.0.0.1 beside its reporter does not become a hosts file by that. */
static bool is_feed_row(const struct parser *parser, char *line)
{
	return !parser->clues.starts_as_hosts &&
	       (!is_blank(line[strcspn(line, SEPARATORS)]) || fits_header_row(parser, line));
}

/* A semicolon starts a comment, unless another name comes right after it. */
static void cut_comment(char *names)
{
	char *semicolon = strchr(names, ';');

	while (semicolon && is_dotted_name(semicolon + 1 + strspn(semicolon + 1, ";\"")))
		semicolon = strchr(semicolon + 1 + strspn(semicolon + 1, ";"), ';');
	if (semicolon)
		*semicolon = '\0';
}

/* "0.0.0.0 192.0.2.7" means to block that address. A netmask or a range's end does not. */
static bool read_sunk_address(struct parser *parser, const struct span *sink, const char *text)
{
	struct span host;
	const char *end = scan_address(text, &host);

	if (!end || *skip_separators(end, SEPARATORS) || !is_sink(sink) ||
	    parser->clues.columns.has_range_end || host.family != IPV4 || host.first >> 24 == 255)
		return false;
	if (host.first >> 24 == sink->first >> 24)
		return host.first == sink->first;
	return (parser->clues.is_hosts || (uint8_t)host.first != 255) &&
	       parser_add_span(parser, &host);
}

static bool read_sunk(struct parser *parser, char *line, const struct span *sink, char *names)
{
	if (continues_address(names))
		return !is_feed_row(parser, line) && read_sunk_address(parser, sink, names);
	if (is_feed_row(parser, line)) {
		if (is_dotted_name(names))
			parser_remark_once(
				parser,
				"the address counts and not the name, here and below; a hosts line has a space between them");
		return false;
	}
	if (!is_sink(sink) && !parser->clues.starts_as_hosts)
		parser_remark_once(
			parser,
			"the names count and not the address that they share, here and below; to block it, list it alone");
	cut_comment(names);
	parser->clues.is_hosts = true;
	add_names(parser, names);
	return true;
}

/* After a public address, or in an allow list, a single word is more likely a remark. */
static bool names_machine(const struct parser *parser, const struct span *address,
			  const char *names)
{
	const struct clues *clues = &parser->clues;

	if (clues->is_hosts && is_dotted_name(names))
		return true;
	return (clues->starts_as_hosts || clues->names_localhost) &&
	       parser->list->info.action != ACTION_ALLOW && is_local_use(address) &&
	       count_labels(names) && !starts_with(names, "netmask ");
}

bool read_hosts(struct parser *parser, char *line)
{
	struct span address;
	char *names = (char *)scan_mapping(line, &address);

	if (!names)
		return false;
	if (is_sink(&address) || span_covers(&parser->clues.shared_sink, &address))
		return read_sunk(parser, line, &address, names);
	if (is_own_name(names, name_length(names)))
		return !is_feed_row(parser, line);
	return names_machine(parser, &address, names) && !is_feed_row(parser, line) &&
	       parser_skip(parser, "a hosts line that gives a name a real address");
}
