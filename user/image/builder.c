// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/builder.h"

#include <sys/mman.h>
#include <sys/random.h>

#include "base/log.h"

#define CACHE_LINE 64
/* Generous: the costliest entry, an IPv6 range with both ends inside a /96, takes about 170. */
#define MAX_BYTES_AN_ENTRY 512
#define FIXED_BYTES (8 << 20)

int builder_start(struct builder *builder, uint64_t entries)
{
	size_t room = MIN(FIXED_BYTES + entries * MAX_BYTES_AN_ENTRY, IMAGE_MAX_BYTES);
	struct image *image = mmap(NULL, room, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	*builder = (struct builder){
		.image = must(image == MAP_FAILED ? NULL : image),
		.room = room,
		.bytes = roundup(sizeof(*image), CACHE_LINE),
	};
	madvise(image, room, MADV_HUGEPAGE);
	if (getrandom(image->seeds, sizeof(image->seeds), 0) != sizeof(image->seeds) ||
	    getrandom(image->name_key, sizeof(image->name_key), 0) != sizeof(image->name_key))
		return fail_errno("cannot get random hash keys");
	image->seeds[1] |= 1; /* a multiplier must be odd to be invertible */
	return 0;
}

void builder_free(struct builder *builder)
{
	if (builder->image)
		munmap(builder->image, builder->room);
	*builder = (struct builder){};
}

void *builder_table(struct builder *builder, struct table *table, size_t count, size_t bytes)
{
	builder->overflowed |= bytes > builder->room - builder->bytes;
	if (builder->overflowed)
		return NULL;
	*table = (struct table){ .offset = builder->bytes, .count = count };
	builder->bytes += roundup(bytes, CACHE_LINE);
	return (char *)builder->image + table->offset;
}
