/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Radix sorting and searching of records that start with a little-endian number. */
#pragma once

#include "base/address.h"
#include "base/memory.h"

/* Both in bytes. A key has 4, 8 or 16. */
struct record_shape {
	size_t size;
	size_t key_size;
};

#define RECORD_SHAPE(type, key) ((struct record_shape){ sizeof(type), sizeof(((type *)0)->key) })

static inline u128 record_key(const void *record, struct record_shape shape)
{
	if (shape.key_size == sizeof(uint32_t))
		return *(const uint32_t *)record;
	return shape.key_size == sizeof(uint64_t) ? *(const uint64_t *)record :
						    *(const u128 *)record;
}

/* Keeps equal keys in their order, and needs as much memory again. */
void sort_records(struct array *records, struct record_shape shape);

/* Needs a few megabytes at any size. */
void sort_records_unstably(struct array *records, struct record_shape shape);

/* Also false if the array ends within a record. */
bool records_are_sorted(const struct array *records, struct record_shape shape);

/* How many of the sorted records have a key of at most `key`. */
size_t records_up_to(const struct array *records, struct record_shape shape, u128 key);
