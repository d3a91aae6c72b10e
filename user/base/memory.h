/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Allocation that cannot fail: without memory the command reports that and exits, which is safe
 * because every change is ordered to survive a kill at any point.
 */
#pragma once

#include <stdarg.h>

#include "base/common.h"

void *must(void *allocated) __attribute__((returns_nonnull));
void *zalloc(size_t bytes) __attribute__((returns_nonnull));
char *copy_string(const char *text) __attribute__((returns_nonnull));
char *format_string(const char *format, ...) __printf(1, 2) __attribute__((returns_nonnull));
char *vformat_string(const char *format, va_list args) __printf(1, 0);

/* A growable array. With data and no capacity it borrows, and copies before it grows. */
struct array {
	void *data;
	size_t bytes;
	size_t capacity;
};

#define __cleanup_array __cleanup(array_free)
#define array_count(array, type) ((array)->bytes / sizeof(type))
#define array_push(array, type) ((type *)array_extend(array, sizeof(type)))
#define array_for_each(item, array, type) \
	for (type *item = (array)->data; item != array_end(array); item++)

void array_reserve(struct array *array, size_t more_bytes);
void array_free(struct array *array);

static inline void *array_end(const struct array *array)
{
	return array->data ? (char *)array->data + array->bytes : NULL;
}

static inline struct array array_borrow(const void *data, size_t bytes)
{
	return (struct array){ .data = (void *)data, .bytes = bytes };
}

/* Adds room at the end, uninitialised, and returns it. */
static inline void *array_extend(struct array *array, size_t bytes)
{
	if (unlikely(array->bytes + bytes >= array->capacity))
		array_reserve(array, bytes);
	array->bytes += bytes;
	return (char *)array->data + array->bytes - bytes;
}

static inline void array_append(struct array *array, const void *data, size_t bytes)
{
	if (bytes)
		memcpy(array_extend(array, bytes), data, bytes);
}

static inline bool array_equal(const struct array *one, const struct array *other)
{
	return one->bytes == other->bytes &&
	       (!one->bytes || !memcmp(one->data, other->data, one->bytes));
}
