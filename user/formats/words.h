/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Blanks, words, columns and comments, which most formats write alike. */
#pragma once

#include "base/common.h"

#define EN_DASH "\xe2\x80\x93"

static inline bool is_digit(char character)
{
	return (uint8_t)(character - '0') < 10;
}

static inline bool is_blank(char character)
{
	return character == ' ' || character == '\t';
}

static inline size_t count_digits(const char *text)
{
	return strspn(text, "0123456789");
}

static inline const char *skip_blanks(const char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

static inline size_t word_length(const char *text)
{
	size_t length = 0;

	/* The first comparison settles nearly every byte. */
	while (likely((uint8_t)text[length] > ' ') || (text[length] && !is_blank(text[length])))
		length++;
	return length;
}

/* Where the word after this one starts. */
static inline char *after_word(const char *text)
{
	return (char *)skip_blanks(text + word_length(text));
}

/* The next word of `*text`, which it moves past. The word ends with a NUL. */
static inline char *next_word(char **text)
{
	char *word = (char *)skip_blanks(*text), *end = word + word_length(word);

	*text = *end ? end + 1 : end;
	*end = '\0';
	return word;
}

static inline bool is_comment_line(const char *line)
{
	return *line == '#' || *line == '!' || *line == ';' || (line[0] == '/' && line[1] == '/');
}

/* After an entry, ';' and "//" start a comment only after a blank. Otherwise ';' separates. */
static inline bool comment_follows(const char *end)
{
	const char *next = skip_blanks(end);

	return *next == '#' || (next > end && *next != '!' && is_comment_line(next));
}

/* Cuts off the empty columns that a spreadsheet adds. */
static inline void cut_padding(char *line)
{
	for (char *end = line + strlen(line); end > line && (end[-1] == ',' || end[-1] == ';');)
		*--end = '\0';
}

/* From the end of one column to the start of the next, or to "" if there is none. */
static inline const char *skip_separators(const char *end, const char *separators)
{
	if (comment_follows(end))
		return "";
	end += strspn(end, separators);
	return *end == '#' ? "" : end;
}
