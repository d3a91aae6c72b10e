/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The heaviest keys of a stream, in fixed memory. A new key takes the place of the lightest. */
#pragma once

#include "base/common.h"

#define HEAVIEST_ROWS 256

struct heaviest {
	size_t count;
	struct weighed {
		char key[128];
		double weight;
	} rows[HEAVIEST_ROWS];
};

/* False if the key is not there and `may_enter` is not set. */
bool heaviest_add(struct heaviest *table, const char *key, double weight, bool may_enter);

/* Heaviest first. */
void heaviest_sort(struct heaviest *table);

/* Multiplies every weight, and forgets the keys that have faded. */
void heaviest_fade(struct heaviest *table, double factor);
