// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Adblock Plus and AdGuard rules. What a packet filter cannot honour is skipped, never widened. */
#include "formats/formats.h"
#include "formats/url_syntax.h"

static const char narrowed[] = "an Adblock rule with a modifier that only a browser can apply";
static const char cosmetic[] = "a cosmetic Adblock rule";
static const char pattern[] = "an Adblock wildcard or regular expression";
static const char fragment[] = "an Adblock fragment or prefix, not a whole name";

struct adblock_rule {
	unsigned int flags;
	char *denyallow;
	bool subdomains;
};

/* Optional domains, then a marker such as ##, #@#, #$# or #?#, then a selector. */
static bool is_cosmetic(const char *line)
{
	while (is_label_byte(*line) || (*line && strchr(".,~*", *line)) || *line & 0x80)
		line++;
	if (*line++ != '#')
		return false;
	line += *line == '@';
	line += *line == '$' || *line == '%';
	line += *line == '?';
	return *line == '#' && line[1] && line[1] != ' ' &&
	       (line[1] != '#' || (line[2] && line[2] != '#' && line[2] != ' '));
}

static bool read_modifiers(char *modifiers, struct adblock_rule *rule)
{
	for (char *modifier; (modifier = strsep(&modifiers, ","));) {
		if (!strcmp(modifier, "important"))
			rule->flags |= RULE_IMPORTANT;
		else if (!strcmp(modifier, "badfilter"))
			rule->flags |= RULE_CANCEL;
		else if (starts_with(modifier, "denyallow="))
			rule->denyallow = modifier + strlen("denyallow=");
		else if (strcmp(modifier, "all") != 0)
			return false;
	}
	return true;
}

static bool denyallow_is_valid(const char *names)
{
	for (const char *end = names; *end; names = end + 1) {
		struct name name;

		end = strchrnul(names, '|');
		if (parse_name(names, end - names, &name))
			return false;
	}
	return true;
}

static bool add_name(struct parser *parser, const struct name *name, struct adblock_rule *rule)
{
	if (rule->denyallow && !denyallow_is_valid(rule->denyallow))
		return parser_skip(parser, pattern);
	parser_add_name(parser, name, rule->flags | (rule->denyallow ? RULE_NARROWED : 0));
	if (rule->flags & RULE_CANCEL)
		return true;
	for (char *kept; (kept = strsep(&rule->denyallow, "|")) && *kept;)
		parser_add_name_text(parser, kept, strlen(kept), RULE_DOMAIN | RULE_LIFTS_LINE);
	return true;
}

static bool add_address(struct parser *parser, const struct span *span,
			const struct adblock_rule *rule)
{
	if (rule->denyallow || (rule->flags & RULE_CANCEL && rule->flags & RULE_EXCEPTION))
		return parser_skip(parser, narrowed);
	if (rule->flags & RULE_CANCEL ||
	    (rule->flags & RULE_EXCEPTION && parser->list->info.action != ACTION_ALLOW))
		return parser_except_span(parser, span);
	return parser_add_span(parser, span);
}

static const char *why_no_name(const char *host)
{
	if (strchr(host, '*'))
		return pattern;
	return strchr(host, ':') ? narrowed : fragment;
}

static bool read_host(struct parser *parser, char *host, bool terminated, struct adblock_rule *rule)
{
	size_t length = strlen(host);
	struct span address;
	struct name name;

	if (*host == '[' && host[length - 1] == ']') {
		host[length - 1] = '\0';
		host++;
	}
	if (parse_address(host, &address))
		return add_address(parser, &address, rule);
	if (starts_with(host, "*.")) {
		host += 2;
		length -= 2;
		rule->flags |= RULE_BELOW;
	} else {
		rule->flags |= rule->subdomains ? RULE_DOMAIN : RULE_SELF;
	}
	if (parse_name(host, strlen(host), &name))
		return parser_skip(parser, why_no_name(host));
	if (!terminated && (host[length - 1] == '.' || name.labels == 1))
		return parser_skip(parser, fragment);
	return add_name(parser, &name, rule);
}

/* `text` follows the anchor. */
static bool read_anchored(struct parser *parser, char *text, struct adblock_rule *rule)
{
	char *end = text + strlen(text), *path;
	bool at_end = end > text && end[-1] == '|', terminated;

	end -= at_end;
	terminated = end > text && end[-1] == '^';
	end -= terminated;
	*end = '\0';
	path = strchr(text, '/');
	if (end == text)
		return parser_skip(parser, fragment);
	if (!path)
		return read_host(parser, text, terminated || at_end, rule);
	if (strpbrk(text, "*^|"))
		return parser_skip(parser, pattern);
	/* Each of these matches less than the URL entry that it would become. */
	if (end[-1] == '?' || (at_end && !terminated && !strchr(path, '?')) || rule->denyallow ||
	    memchr(text, ':', path - text) || strchr(path, '#'))
		return parser_skip(parser, fragment);
	return parser_add_url(parser, text, end - text,
			      rule->flags | (terminated && end[-1] == '/' ? RULE_SELF : 0));
}

bool read_adblock(struct parser *parser, char *line)
{
	struct adblock_rule rule = {};
	char *modifiers;

	if (starts_with(line, "[adblock")) {
		parser->clues.is_adblock = true;
		return true;
	}
	if (*line != '|' && !starts_with(line, "@@") && !starts_with(line, "://"))
		return is_cosmetic(line) && parser_skip(parser, cosmetic);
	if (*line == '@') {
		rule.flags = RULE_LIFTS_ALL;
		line += 2;
	}
	line = next_word(&line);
	cut_padding(line);
	modifiers = strrchr(line, '$');
	if (modifiers) {
		*modifiers = '\0';
		if (!read_modifiers(modifiers + 1, &rule))
			return parser_skip(parser, narrowed);
	}
	rule.subdomains = starts_with(line, "||");
	if (rule.subdomains || starts_with(line, "://"))
		return read_anchored(parser, line + (rule.subdomains ? 2 : 3), &rule);
	/* A rule for one scheme is narrower than any entry. */
	if (*line == '|' && !strstr(line, "://"))
		return read_anchored(parser, line + 1, &rule);
	return parser_skip(parser, *line == '/' ? pattern : fragment);
}

/* In a file that says it is Adblock, only a clean entry or row is more than a fragment. */
static bool is_clean(char *line)
{
	const char *problem, *end;
	struct span span;
	struct name name;

	if (*line == '-' || *line == '_' || ends_with(line, "."))
		return false;
	if (!strpbrk(line, "*^$|") && (is_label_byte(*line) || *line == '"') &&
	    (url_scheme_length(line, strlen(line)) || is_table_row(line)))
		return true;
	end = scan_span(line, &span, &problem);
	if (end && (!*end || is_blank(*end)))
		return true;
	return !parse_name(line, word_length(line), &name) && name.labels > 1 &&
	       !is_file_name(&name);
}

bool read_adblock_fragment(struct parser *parser, char *line)
{
	size_t length = strcspn(line, " \t,;\"#");
	char *modifiers = memchr(line, '$', length);

	if (parser->clues.is_adblock ? is_clean(line) : url_scheme_length(line, length))
		return false;
	if (*line == '/' && length > 2 && line[strlen(line) - 1] == '/')
		return parser_skip(parser, pattern);
	if (modifiers &&
	    (is_label_byte(modifiers[1]) || (modifiers[1] && strchr("~$@", modifiers[1]))) &&
	    !is_digit(modifiers[1]))
		return parser_skip(parser, narrowed);
	if (parser->clues.is_adblock || memchr(line, '^', length))
		return parser_skip(parser, strchr(line, '*') ? pattern : fragment);
	return false;
}
