/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Building the search tree over a sorted run of keys. */
#pragma once

#include "base/memory.h"
#include "image/builder.h"

/* The steps of one tree, in order. */
struct leaves {
	struct array keys;   /* of uint64_t */
	struct array values; /* of uint32_t */
};

/* A step with the same key as the last one replaces it. */
static inline void leaves_add(struct leaves *leaves, uint64_t key, uint32_t value)
{
	if (leaves->keys.bytes && ((uint64_t *)array_end(&leaves->keys))[-1] == key) {
		((uint32_t *)array_end(&leaves->values))[-1] = value;
		return;
	}
	*array_push(&leaves->keys, uint64_t) = key;
	*array_push(&leaves->values, uint32_t) = value;
}

/* Uses `leaves` up. */
void tree_fill(struct builder *builder, struct tree *tree, struct leaves *leaves);
