/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Making untrusted bytes and large numbers fit to print. */
#pragma once

#include "base/common.h"

/* A copy in valid UTF-8 in which every byte that is not part of a visible character is \xNN. */
char *text_escape(const char *text, size_t length);

/* Returned by value, so that several can be arguments of one printf(). */
struct short_text {
	char text[96];
};

struct short_text text_count(uint64_t count);	   /* 1,234,567 */
struct short_text text_bytes(uint64_t bytes);	   /* 5.7 MB */
struct short_text text_time(int64_t unix_seconds); /* 2001-02-03T04:05:06Z */

static inline bool starts_with(const char *text, const char *prefix)
{
	/* The first byte nearly always settles it, and saves a call. */
	return (*text == *prefix || !*prefix) && !strncmp(text, prefix, strlen(prefix));
}

static inline bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);

	return length >= strlen(suffix) && !strcmp(text + length - strlen(suffix), suffix);
}

/* Whether the word is one of the space-separated `words`, which start and end with a space. */
bool is_one_of(const char *word, size_t length, const char *words);
