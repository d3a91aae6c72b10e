// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "monitor/heaviest.h"

#define FADED 0.01

bool heaviest_add(struct heaviest *table, const char *key, double weight, bool may_enter)
{
	struct weighed *lightest = table->rows;

	for (struct weighed *row = table->rows; row < table->rows + table->count; row++) {
		if (!strncmp(row->key, key, sizeof(row->key) - 1)) {
			row->weight += weight;
			return true;
		}
		if (row->weight < lightest->weight)
			lightest = row;
	}
	if (!may_enter)
		return false;
	if (table->count < HEAVIEST_ROWS)
		lightest = &table->rows[table->count++];
	snprintf(lightest->key, sizeof(lightest->key), "%s", key);
	lightest->weight = weight;
	return true;
}

static int heavier_first(const void *one, const void *other)
{
	double difference =
		((const struct weighed *)other)->weight - ((const struct weighed *)one)->weight;

	return (difference > 0) - (difference < 0);
}

void heaviest_sort(struct heaviest *table)
{
	qsort(table->rows, table->count, sizeof(*table->rows), heavier_first);
}

void heaviest_fade(struct heaviest *table, double factor)
{
	heaviest_sort(table);
	for (size_t at = 0; at < table->count; at++)
		table->rows[at].weight *= factor;
	while (table->count && table->rows[table->count - 1].weight < FADED)
		table->count--;
}
