/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Splitting a line of CSV or TSV into cells. */
#pragma once

#include "base/common.h"

#define MAX_COLUMNS 64

/* It points into its line. */
struct row {
	char separator;
	bool is_open; /* the last cell's quote is not closed, so it goes on in the next line */
	size_t count;
	char *starts[MAX_COLUMNS]; /* past any blanks and opening quote */
	char *ends[MAX_COLUMNS];
};

void row_split_at(char *line, char separator, struct row *row);

/* Splits at the first separator that the line has. */
void row_split(char *line, struct row *row);

static inline size_t cell_length(const struct row *row, size_t at)
{
	return row->ends[at] - row->starts[at];
}

static inline size_t row_unpadded_count(const struct row *row)
{
	size_t count = row->count;

	while (count && !cell_length(row, count - 1))
		count--;
	return count;
}

enum quote_effect {
	CELL_GOES_ON,
	CELL_ENDS,
	QUOTE_IS_STRAY,
};

/* What a line does to a quoted cell that an earlier line left open. */
enum quote_effect quote_effect_of(const char *line);

/* Makes a cell a string with its doubled quotes undone, in place. */
char *cell_unquote(const struct row *row, size_t at);
