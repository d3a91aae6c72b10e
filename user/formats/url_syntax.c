// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "formats/url_syntax.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "base/address.h"
#include "base/memory.h"
#include "formats/name_syntax.h"
#include "formats/words.h"

#define ESCAPED_SEPARATOR "%3a%2f%2f"

static const char no_host[] = "the URL has no usable host";

size_t url_scheme_length(const char *text, size_t length)
{
	size_t at = 0;

	while (at < length && ((uint8_t)((text[at] | 32) - 'a') < 26 ||
			       (at && (is_digit(text[at]) || text[at] == '+'))))
		at++;
	if (at && length - at >= 3 && !memcmp(text + at, "://", 3))
		return at + 3;
	if (at && length - at >= strlen(ESCAPED_SEPARATOR) && text[at] == '%' &&
	    !strncasecmp(text + at, ESCAPED_SEPARATOR, strlen(ESCAPED_SEPARATOR)))
		return at + strlen(ESCAPED_SEPARATOR);
	return 0;
}

enum url_place url_place_on(const char *url, size_t url_length, const char *host,
			    size_t host_length)
{
	size_t start = url_scheme_length(url, url_length), end = start;

	while (end < url_length && !strchr("/:?#", url[end]))
		end++;
	if (!host_length || end - start < host_length ||
	    memcmp(url + end - host_length, host, host_length) != 0 ||
	    (end - start > host_length && url[end - host_length - 1] != '.'))
		return URL_ELSEWHERE;
	while (end < url_length && !strchr("/?", url[end]))
		end++;
	return end + 1 < url_length ? URL_IS_PAGE : URL_IS_SITE;
}

static bool is_ignored(char byte)
{
	return byte == '\t' || byte == '\r' || byte == '\n';
}

/* One to four numbers in C's notation; the last fills the bytes that are left. */
static bool parse_numeric_host(const char *host, struct span *address)
{
	uint32_t value = 0;
	char *end;

	for (int part = 0; part < 4 && is_digit(*host); part++, host = end + 1) {
		unsigned long number = strtoul(host, &end, 0);

		if (number > UINT32_MAX || (*end && *end != '.' && (*end != ' ' || part < 3)))
			return false;
		if (*end != '.') {
			*address =
				span_of_prefix(IPV4, value | (number & UINT32_MAX >> 8 * part), 32);
			return true;
		}
		value |= (uint32_t)(number & 255) << (24 - 8 * part);
	}
	return false;
}

static void put_host(struct subject *subject, const char *before, const char *text,
		     const char *after)
{
	subject->end = stpcpy(stpcpy(stpcpy((char *)subject->text, before), text), after) -
		       (char *)subject->text;
}

/* Leaves out leading and repeated dots. */
static void push_host_byte(struct subject *subject, uint8_t byte)
{
	if (byte != '.' || (subject->end && subject->text[subject->end - 1] != '.'))
		subject->text[subject->end++] = byte;
}

static void end_host(struct subject *subject)
{
	subject->end -= subject->end && subject->text[subject->end - 1] == '.';
	subject->text[subject->end] = '\0';
}

/* The mapping turns full-width dots and slashes into plain ones. A slash would end the host. */
static void host_to_ascii(struct subject *subject)
{
	__cleanup_free char *ascii = name_to_ascii((const char *)subject->text, subject->end);

	if (!ascii || strlen(ascii) > NAME_MAX_BYTES || strchr(ascii, '/'))
		return;
	subject->end = 0;
	for (const char *byte = ascii; *byte; byte++)
		push_host_byte(subject, *byte);
	end_host(subject);
}

static void normalise_host(struct subject *subject, bool has_unicode)
{
	char *host = (char *)subject->text;
	struct span address;

	if (has_unicode)
		host_to_ascii(subject);
	if (parse_numeric_host(host, &address)) {
		put_host(subject, "", span_text(&address).text, "");
	} else if (*host == '[' && host[subject->end - 1] == ']') {
		struct in6_addr bytes;

		host[subject->end - 1] = '\0';
		if (inet_pton(AF_INET6, host + 1, &bytes) == 1) {
			address = span_of_bytes(IPV6, &bytes, false);
			put_host(subject, "[", span_text(&address).text, "]");
		}
		host[subject->end - 1] = ']';
	}
}

/* A walk over the subject's keys relies on the limits of DNS. */
static bool host_fits(const struct subject *subject)
{
	size_t label = 0;

	for (size_t at = 0; subject->end > LABEL_MAX_BYTES && at < subject->end; at++) {
		label = subject->text[at] == '.' ? 0 : label + 1;
		if (label > LABEL_MAX_BYTES)
			return false;
	}
	return subject->end && subject->end <= NAME_MAX_BYTES;
}

static const char *parse_host(const char *text, const char *end, struct subject *subject)
{
	const char *user_end = memrchr(text, '@', end - text), *port;
	uint32_t seen = 0;

	text = user_end ? user_end + 1 : text;
	port = memrchr(text, ':', end - text);
	if (port && end[-1] != ']') {
		for (const char *digit = port + 1; digit < end; digit++)
			if (!is_digit(*digit))
				return "the URL's port is not a number";
		end = port;
	}
	if (end - text > SUBJECT_MAX_BYTES)
		return no_host;
	for (subject->end = 0; text < end; text++) {
		uint32_t byte = is_ignored(*text) ? 0 : subject_unescape(subject, (uint8_t)*text);

		if (byte == '/')
			return no_host;
		if (byte)
			push_host_byte(subject, byte);
		seen |= byte;
	}
	end_host(subject);
	if (subject->end)
		normalise_host(subject, seen & 0x80);
	return host_fits(subject) ? NULL : no_host;
}

/* Copies bytes that subject_push() would leave as they are, and says how many. */
static size_t push_plain_run(struct subject *subject, const char *text, const char *end)
{
	uint8_t *out = subject->text + subject->end;
	size_t room = SUBJECT_MAX_BYTES - MIN(subject->end, SUBJECT_MAX_BYTES);
	size_t most = MIN((size_t)(end - text), room), at = 0;

	if (out[-1] == '%' || out[-2] == '%')
		return 0;
	for (; at < most && (is_label_byte(text[at]) || text[at] == '.'); at++)
		out[at] = text[at];
	subject->end += at;
	return at;
}

/* `text` is empty, or starts with the slash, backslash or '?' that ended the host. */
static void parse_path(const char *text, const char *end, struct subject *subject)
{
	subject_start_path(subject);
	if (text < end && *text != '?')
		text++;
	while (text < end) {
		if (!is_ignored(*text))
			subject_push(subject, (uint8_t)*text);
		text++;
		text += push_plain_run(subject, text, end);
	}
	subject_end_path(subject);
}

const char *parse_url(const char *text, size_t length, struct subject *subject)
{
	const char *end = memchr(text, '#', length) ?: text + length, *path, *problem;
	size_t scheme;

	while (text < end && isspace((uint8_t)*text))
		text++;
	while (end > text && isspace((uint8_t)end[-1]))
		end--;
	scheme = url_scheme_length(text, end - text);
	text += scheme;
	for (path = text; path < end && *path != '/' && *path != '?' && *path != '\\';)
		path++;
	/* Without a scheme, user@host is a mail address. */
	if (!scheme && memchr(text, '@', path - text))
		return not_understood;
	problem = parse_host(text, path, subject);
	if (problem)
		return problem;
	subject_set_host(subject, subject->end);
	parse_path(path, end, subject);
	return NULL;
}

char *url_printable(const void *text, size_t length)
{
	char *printable = must(malloc(length * 3 + 1)), *out = printable;

	for (const uint8_t *byte = text; length; length--, byte++) {
		if (*byte <= ' ' || *byte > '~' || *byte == '#' || *byte == '%')
			out += snprintf(out, sizeof("%00"), "%%%02x", *byte);
		else
			*out++ = (char)*byte;
	}
	*out = '\0';
	return printable;
}
