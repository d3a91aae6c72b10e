// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "explain/query.h"

#include "formats/address_syntax.h"
#include "formats/name_syntax.h"
#include "formats/url_syntax.h"

static bool parse_bare_name(struct query *query, const char *text, size_t length)
{
	char lower[4 * NAME_MAX_BYTES];
	struct name name;

	if (length > sizeof(lower))
		return false;
	for (size_t at = 0; at < length; at++)
		lower[at] = (char)ascii_lower((uint8_t)text[at]);
	if (parse_name(lower, length, &name))
		return false;
	memcpy(query->subject.text, name.text, name.length);
	subject_set_host(&query->subject, name.length);
	return true;
}

static bool is_cidr(const char *text)
{
	struct span span;
	const char *end = scan_address(text, &span);

	return end && *end == '/' && end[1] && !end[1 + strspn(end + 1, "0123456789.")];
}

/* Without a scheme, it takes a path or a port to make a URL. */
static bool is_url_like(const char *text, size_t length)
{
	const char *colon = strrchr(text, ':');

	if (url_scheme_length(text + strspn(text, " "), length - strspn(text, " ")))
		return true;
	return !is_cidr(text) &&
	       (strchr(text, '/') ||
		(colon && is_digit(colon[1]) && (*text == '[' || colon == strchr(text, ':'))));
}

void query_parse(struct query *query, const char *text, size_t length)
{
	struct subject *subject = &query->subject;
	const char *host = (const char *)subject->text, *end;

	query->has_subject = false;
	query->has_address = parse_address(text, &query->address);
	if (query->has_address || strlen(text) != length)
		return;
	query->has_subject = parse_bare_name(query, text, length);
	if (query->has_subject || !is_url_like(text, length) || parse_url(text, length, subject))
		return;
	query->has_subject = true;
	subject->text[subject->end] = '\0';
	end = scan_address(host + (*host == '['), &query->address);
	query->has_address = end && end + (*host == '[') == host + subject->host_end;
}
