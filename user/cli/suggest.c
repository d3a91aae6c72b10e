// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/suggest.h"

#include <ctype.h>

#define MAX_WORD_BYTES 32
#define MIN_ABBREVIATION 2

static bool same_letter(char one, char other)
{
	return tolower((uint8_t)one) == tolower((uint8_t)other);
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t edit_distance(const char *from, const char *to)
{
	size_t rows = strlen(from), columns = strlen(to);
	size_t cost[MAX_WORD_BYTES + 1][MAX_WORD_BYTES + 1] = {};

	for (size_t row = 0; row <= rows; row++) {
		for (size_t column = 0; column <= columns; column++) {
			size_t *best = &cost[row][column];

			*best = row + column;
			if (!row || !column)
				continue;
			*best = MIN(cost[row - 1][column], cost[row][column - 1]) + 1;
			*best = MIN(*best, cost[row - 1][column - 1] +
						   !same_letter(from[row - 1], to[column - 1]));
			if (row > 1 && column > 1 && same_letter(from[row - 1], to[column - 2]) &&
			    same_letter(from[row - 2], to[column - 1]))
				*best = MIN(*best, cost[row - 2][column - 2] + 1);
		}
	}
	return cost[rows][columns];
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate)
{
	size_t length = strlen(suggestion->typed), distance;
	bool abbreviates =
		length >= MIN_ABBREVIATION && !strncasecmp(candidate, suggestion->typed, length);

	if (MAX(length, strlen(candidate)) > MAX_WORD_BYTES)
		return;
	distance = edit_distance(suggestion->typed, candidate);
	if (!abbreviates && distance > (strlen(candidate) + 1) / 3)
		return;
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}
