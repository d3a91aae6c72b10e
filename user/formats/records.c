// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Formats that wrap an address in words of their own: ipset, Tor and PeerGuardian. */
#include "formats/formats.h"

static bool starts_with_one_of(const char *line, const char *words)
{
	return is_one_of(line, word_length(line), words);
}

/* A bare `ipset save` holds every set, those that a firewall accepts too. */
static void note_set(struct parser *parser, const char *name)
{
	if (!*parser->first_ipset)
		snprintf(parser->first_ipset, sizeof(parser->first_ipset), "%s", name);
	if (strncmp(parser->first_ipset, name, sizeof(parser->first_ipset) - 1) != 0)
		parser_remark_once(
			parser,
			"another set starts here, and all count as one list; `ipset save NAME` gives one alone");
}

static void note_timeout(struct parser *parser, const char *options)
{
	const char *timeout = strstr(options, "timeout ");

	if (timeout && strtoul(timeout + strlen("timeout "), NULL, 10))
		parser_remark_once(
			parser,
			"entries of a list never time out, here and below; `bloomxdp ban --for` makes ones that do");
}

/* Widening a block loses innocent traffic, but so does leaving out a host that was allowed. */
static bool may_ignore_port(const struct parser *parser, const struct span *span, const char *rest)
{
	return parser->list->info.action == ACTION_ALLOW && span->first == span->last &&
	       strchr(rest, ':');
}

bool read_ipset(struct parser *parser, char *line)
{
	const char *entry, *end, *problem;
	char *comment;
	struct span span;

	if (!strchr("acdfs-", *line))
		return false;
	if (!starts_with_one_of(line, " add -a "))
		return starts_with_one_of(line, " create -n flush -f swap destroy commit ");
	cut_padding(line);
	next_word(&line);
	note_set(parser, next_word(&line));
	entry = next_word(&line);
	end = scan_span(entry, &span, &problem);
	if (!end || (*end && *end != ','))
		return parser_reject(parser, problem ?: not_understood);
	if (*end && end[1] && !may_ignore_port(parser, &span, end))
		return parser_skip(
			parser, "an ipset entry that also depends on a port, interface or network");
	comment = strstr(line, "comment");
	if (comment)
		*comment = '\0';
	note_timeout(parser, line);
	return strstr(line, "nomatch") ? parser_except_span(parser, &span) :
					 parser_add_span(parser, &span);
}

bool read_tor(struct parser *parser, char *line)
{
	struct span address;

	if (!strchr("elpd@", *line))
		return false;
	if (!starts_with_one_of(line, " exitaddress "))
		return starts_with_one_of(line, " exitnode published laststatus downloaded @type ");
	next_word(&line);
	if (!parse_address(next_word(&line), &address))
		return parser_reject(parser, "ExitAddress needs an address");
	return parser_add_span(parser, &address);
}

/* LABEL:FIRST-LAST. The label may hold anything, so the line is read from its end. */
bool read_peerguardian(struct parser *parser, char *line)
{
	const char *colon = strrchr(line, ':'), *range, *end, *address_end, *problem;
	struct span span, leading;

	if (!colon || !strchr(colon, '-'))
		return false;
	range = skip_blanks(colon + 1);
	end = scan_address(range, &span);
	if (!end || *skip_blanks(end) != '-')
		return false;
	end = scan_span(range, &span, &problem);
	if (end && end[strspn(end, ",; \t")])
		return false;
	/* An address with a comment that happens to end in a range. */
	if (!parser->clues.is_peerguardian && (address_end = scan_address(line, &leading)) &&
	    (list_entries(parser->list) ? !!strpbrk(line, "#;") : comment_follows(address_end)))
		return false;
	parser->clues.is_peerguardian = true;
	return end ? parser_add_span(parser, &span) :
		     parser_reject(parser, problem ?: not_understood);
}
