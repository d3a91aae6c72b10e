/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Filling an exact table. */
#pragma once

#include "cuckoo.h"
#include "image/builder.h"

struct cuckoo_key {
	struct hash hash;
	uint64_t high;
	uint32_t tag;
};

/* Writes the next `count` keys to `keys`, and adds them to their Bloom filter. None may come twice.
 */
typedef void (*cuckoo_feed_fn)(struct image *image, void *context, size_t count,
			       struct cuckoo_key *keys);

struct cuckoo_job {
	struct table *table;
	enum cuckoo_width width;
	uint32_t load_percent;
	size_t count;
	cuckoo_feed_fn feed;
	void *context;
};

/* False if the keys do not fit under the image's seeds; other seeds will do. */
bool cuckoo_fill(struct builder *builder, const struct cuckoo_job *job);
