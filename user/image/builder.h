/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* An image under construction. */
#pragma once

#include "base/memory.h"
#include "image.h"
#include "image/bloom_size.h"

/* Its room is reserved as address space at the start, so pointers into it stay valid. */
struct builder {
	struct image *image;
	size_t bytes;
	size_t room;
	bool overflowed;
};

/* Starts an empty image with fresh random seeds. */
int builder_start(struct builder *builder, uint64_t entries);
void builder_free(struct builder *builder);

/* Places a table of `count` elements in `bytes` zeroed bytes. NULL once the image is too large. */
void *builder_table(struct builder *builder, struct table *table, size_t count, size_t bytes);

static inline bool builder_bloom(struct builder *builder, struct table *table,
				 const struct bloom_size *size)
{
	return builder_table(builder, table, size->words, size->words * sizeof(uint64_t));
}
