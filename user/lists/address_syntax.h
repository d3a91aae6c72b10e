/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Addresses, CIDRs, netmasks and ranges as lists write them. */
#pragma once

#include "base/address.h"

/*
 * Each scanner reads a prefix of NUL-terminated text and returns where it stopped, or NULL if the
 * text does not start with such a thing. The caller judges what follows.
 */
const char *scan_address(const char *text, struct span *span);

/* Sets `*problem` where the text starts with an address and then goes wrong. */
const char *scan_span(const char *text, struct span *span, const char **problem);

/* Whether the whole text is one address. */
bool parse_address(const char *text, struct span *span);

static inline bool is_digit(char character)
{
	return (uint8_t)(character - '0') < 10;
}

static inline const char *skip_blanks(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return text;
}
