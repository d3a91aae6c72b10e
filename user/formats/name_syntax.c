// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "formats/name_syntax.h"

#include <idn2.h>

#include "base/memory.h"
#include "base/text.h"
#include "formats/words.h"

const char not_understood[] = "not an address, name or URL";
static const char not_ascii[] = "not a valid international domain name";

char *name_to_ascii(const char *text, size_t length)
{
	__cleanup_free char *unicode = must(strndup(text, length));
	char *ascii;

	if (idn2_to_ascii_8z(unicode, &ascii, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL))
		return NULL;
	return ascii;
}

bool is_file_name(const struct name *name)
{
	static const char extensions[] =
		" asp aspx ashx cfm cgi css gif htm html ico jpeg jpg js json jsp php png svg swf"
		" txt xml ";
	const char *dot = memrchr(name->text, '.', name->length);

	/* The first letters spare most names the search. */
	if (!dot || starts_with(dot + 1, "co") || !strchr("acghijpstx", dot[1]))
		return false;
	return is_one_of(dot + 1, strlen(dot + 1), extensions);
}

const char *parse_ascii_name(const char *text, size_t length, struct name *name)
{
	size_t last_label = 0;
	bool bad_label = false;

	length -= length && text[length - 1] == '.';
	name->labels = 1;
	for (size_t at = 0; at < length; at++) {
		if (is_label_byte(text[at]))
			continue;
		if (text[at] != '.')
			return text[at] & 0x80 ? not_ascii : not_understood;
		bad_label |= at - last_label - 1 >= LABEL_MAX_BYTES;
		last_label = at + 1;
		name->labels++;
	}
	if (!length)
		return not_understood;
	/* No top-level domain starts with a digit. */
	if (is_digit(text[last_label]))
		return last_label ? "not an address: IPv4 takes four numbers from 0 to 255" :
				    not_understood;
	if (bad_label || length - last_label - 1 >= LABEL_MAX_BYTES)
		return "each label of a name takes 1 to 63 characters";
	if (text[last_label] == '-' || text[last_label] == '_')
		return not_understood;
	if (length > NAME_MAX_BYTES)
		return "a name takes at most 253 characters";
	memcpy(name->text, text, length);
	name->text[name->length = length] = '\0';
	return NULL;
}

const char *parse_name(const char *text, size_t length, struct name *name)
{
	const char *problem = parse_ascii_name(text, length, name);
	__cleanup_free char *ascii = NULL;

	if (problem != not_ascii)
		return problem;
	if (!memchr(text, '.', length) && memchr(text, ' ', length))
		return not_understood;
	ascii = name_to_ascii(text, length);
	return ascii ? parse_ascii_name(ascii, strlen(ascii), name) : not_ascii;
}
