/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Domain names as lists and users write them. */
#pragma once

#include "base/common.h"
#include "subject.h"

struct name {
	size_t length;
	size_t labels;
	char text[NAME_MAX_BYTES + 1];
};

/*
 * Takes lower-case text, with a trailing dot or not. Unicode becomes punycode. A single label is
 * accepted: the caller knows whether a whole top-level domain can be meant. Returns what is wrong,
 * or NULL.
 */
const char *parse_name(const char *text, size_t length, struct name *name);

/* The same without the step from Unicode, which would also change letter case. */
const char *parse_ascii_name(const char *text, size_t length, struct name *name);

/* Whether it ends like a web page's file, in something that is no top-level domain. */
bool is_file_name(const struct name *name);

static inline bool is_label_byte(char byte)
{
	static const bool table[256] = {
		['a' ... 'z'] = true, ['0' ... '9'] = true, ['-'] = true, ['_'] = true
	};

	return table[(uint8_t)byte];
}

/* Punycode for a UTF-8 name, to be freed; NULL if it is not a valid one. */
char *name_to_ascii(const char *text, size_t length);

/* The cause given for text that resembles no kind of entry. */
extern const char not_understood[];
