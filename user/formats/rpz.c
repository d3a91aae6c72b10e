// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Response policy zones. */
#include "formats/formats.h"

static bool is_class(const char *text)
{
	return text[0] == 'i' && text[1] == 'n' && is_blank(text[2]);
}

/* Finds the record type after an optional time to live and class. NULL if there is none. */
static char *find_type(char *text)
{
	for (int skipped = 0; skipped < 2 && (is_digit(*text) || is_class(text)); skipped++)
		text = after_word(text);
	if (*text < 'a' || !*after_word(text))
		return NULL;
	if (is_one_of(text, word_length(text), " a aaaa ")) {
		struct span address;

		return scan_address(after_word(text), &address) ? text : NULL;
	}
	return is_one_of(text, word_length(text), " cname soa ns txt ") ? text : NULL;
}

static void set_origin(struct parser *parser, const char *text)
{
	if (parse_name(text, word_length(text), &parser->clues.origin))
		parser->clues.origin.length = 0;
}

/* The length of an absolute owner without the zone's own name. */
static size_t relative_length(const struct parser *parser, const char *owner, size_t length)
{
	size_t suffix = parser->clues.origin.length + 2;

	if (parser->clues.origin.length && length > suffix && owner[length - 1] == '.' &&
	    owner[length - suffix] == '.' &&
	    !memcmp(owner + length - suffix + 1, parser->clues.origin.text,
		    parser->clues.origin.length))
		return length - suffix;
	return length;
}

static bool read_trigger(struct parser *parser, const char *owner, const char *target)
{
	size_t length = relative_length(parser, owner, word_length(owner));
	const char *last = memrchr(owner, '.', length);
	unsigned int flags = 0;

	if (last && starts_with(last, ".rpz-"))
		return parser_skip(parser,
				   "an RPZ trigger on something other than the name asked for");
	if (!strcmp(target, "rpz-passthru."))
		flags = RULE_LIFTS_WIDER;
	else if (!is_one_of(target, strlen(target), " . *. rpz-drop. ") && !is_sink_text(target))
		return parser_skip(parser,
				   "an RPZ record that rewrites a name instead of blocking it");
	if (length == 1 && *owner == '*')
		return parser_skip(parser, "an RPZ record for every name");
	if (starts_with(owner, "*."))
		return parser_add_name_text(parser, owner + 2, length - MIN(length, 2),
					    flags | RULE_BELOW);
	return parser_add_name_text(parser, owner, length, flags | RULE_SELF);
}

static bool has_before_comment(const char *text, char wanted)
{
	return memchr(text, wanted, strcspn(text, ";"));
}

bool read_rpz(struct parser *parser, char *line)
{
	char *type, *target;
	bool has_owner;

	if (parser->clues.in_parentheses) {
		parser->clues.in_parentheses = !has_before_comment(line, ')');
		return true;
	}
	if (starts_with(line, "$origin"))
		set_origin(parser, after_word(line));
	if (starts_with(line, "$origin") || starts_with(line, "$ttl"))
		return true;
	if (!line[word_length(line)] || memchr(line, ',', word_length(line)))
		return false;
	type = find_type(after_word(line));
	/* A record with no owner belongs to the one before it. */
	has_owner = type && *line != '@' && !is_class(line);
	type = type ?: find_type(line);
	if (!type)
		return false;
	if (starts_with(type, "soa")) {
		if (has_owner)
			set_origin(parser, line);
		parser->clues.in_parentheses =
			has_before_comment(type, '(') && !has_before_comment(type, ')');
		return true;
	}
	/* With the zone's own name in full, these are about the zone. */
	if (!has_owner || (line[word_length(line) - 1] == '.' &&
			   (starts_with(type, "ns") || starts_with(type, "txt"))))
		return true;
	target = after_word(type);
	target[strcspn(target, " \t;,")] = '\0';
	return read_trigger(parser, line, target);
}
