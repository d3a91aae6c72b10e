// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/memory.h"

#include <malloc.h>
#include <sys/mman.h>

#define HUGE_PAGE_BYTES (2UL << 20)

void *must(void *allocated)
{
	if (!allocated) {
		fputs("bloomxdp: out of memory; free some, or use smaller lists\n", stderr);
		exit(EXIT_FAILURE);
	}
	return allocated;
}

/* Faulting a large block in by small pages takes longer than filling it. */
static void *prefer_huge_pages(void *block)
{
	size_t bytes = malloc_usable_size(block);

	if (bytes >= HUGE_PAGE_BYTES) {
		size_t lead = (uintptr_t)block % getpagesize();

		madvise((char *)block - lead, bytes + lead, MADV_HUGEPAGE);
	}
	return block;
}

void *zalloc(size_t bytes)
{
	return prefer_huge_pages(must(calloc(1, MAX(bytes, 1))));
}

char *copy_string(const char *text)
{
	return must(strdup(text));
}

char *vformat_string(const char *format, va_list args)
{
	char *text;

	return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *format_string(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vformat_string(format, args);
	va_end(args);
	return text;
}

void array_reserve(struct array *array, size_t more_bytes)
{
	size_t capacity = MAX(array->bytes + more_bytes + 1, MAX(array->capacity * 2, 256));
	void *data;

	if (array->bytes + more_bytes < array->capacity)
		return;
	data = prefer_huge_pages(must(realloc(array->capacity ? array->data : NULL, capacity)));
	if (!array->capacity && array->bytes)
		memcpy(data, array->data, array->bytes);
	array->data = data;
	array->capacity = capacity;
}

void array_free(struct array *array)
{
	if (array->capacity)
		free(array->data);
	*array = (struct array){};
}
