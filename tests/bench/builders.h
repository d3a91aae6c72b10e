/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Builds the image of a rival layout. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "layouts.h"

struct build {
	const __u32 *keys;
	size_t count;
	/* For the layouts that can be any size. */
	unsigned int bits_per_key;

	struct shape shape;
	void *image;
	size_t size;
};

/* Returns false, rather than lose a key, if the seed in @build->shape does not work. */
typedef bool builder(struct build *build);

/* Returns NULL if there is no such layout. */
builder *builder_for(const char *layout);
