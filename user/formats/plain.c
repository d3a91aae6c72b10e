// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* An address, name or URL at the start of a line or column. */
#include "formats/formats.h"
#include "formats/url_syntax.h"

/* Feeds do not always escape a path's spaces, but words that end in no file name are a remark. */
static size_t url_length(const char *text)
{
	size_t word = strcspn(text, " \t"), column = word + strcspn(text + word, "\t#;"), scheme;
	const char *last;

	while (column > word && text[column - 1] == ' ')
		column--;
	last = memrchr(text, ' ', column);
	if (!last || comment_follows(text + word))
		return word;
	scheme = url_scheme_length(text, word);
	if (!memchr(text + scheme, '/', word - scheme) || strstr(last, "://") || is_digit(last[1]))
		return word;
	return last + strcspn(last, "/.") < text + column ? column : word;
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
	const char *at;
	struct name name;

	for (at = text; *at && !is_comment_line(at); at = after_word(at))
		if (parse_name(at, word_length(at), &name) || name.labels == 1)
			return false;
	for (at = text; *at && !is_comment_line(at); at = after_word(at))
		parser_add_name_text(parser, at, word_length(at), RULE_DOMAIN);
	return at != text;
}

/* The length of a leading "*.", "." or "=". */
static size_t marker_length(const char *text)
{
	if (starts_with(text, "*."))
		return 2;
	return *text == '.' || *text == '=';
}

static bool read_name(struct parser *parser, const char *text, size_t length, const char *rest)
{
	size_t marker = marker_length(text);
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
		parser->has_words_after_names = true;
	}
	return parser_add_name(parser, &name, *text == '=' ? RULE_SELF : RULE_DOMAIN);
}

bool read_plain(struct parser *parser, char *line)
{
	size_t host_length = strcspn(line, " \t#;:/?");
	const char *rest = line + host_length;

	if (url_scheme_length(line, strlen(line)))
		return parser_add_url(parser, line, url_length(line), 0);
	if (read_address(parser, line, NULL))
		return true;
	if (*rest == ':' && is_digit(rest[1]))
		rest += 1 + count_digits(rest + 1);
	if (*rest == '/' || *rest == '?')
		return read_bare_url(parser, line, host_length);
	if (*rest == ':')
		return parser_reject(parser, strchr(rest + 1, ':') && !strchr(line, ' ') ?
						     "not a valid IPv6 address" :
						     not_understood);
	return read_name(parser, line, host_length, rest);
}
