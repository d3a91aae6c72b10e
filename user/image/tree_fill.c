// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/tree_fill.h"

#include "ranges.h"

static void fill_level(struct builder *builder, struct table *level, const struct leaves *leaves,
		       size_t leaves_a_child)
{
	size_t count = array_count(&leaves->keys, uint64_t);
	size_t slots = roundup(howmany(count, leaves_a_child), TREE_FANOUT);
	uint64_t *out = builder_table(builder, level, slots / TREE_FANOUT, slots * sizeof(*out));
	const uint64_t *keys = leaves->keys.data;

	for (size_t slot = 0; out && slot < slots; slot++)
		out[slot] = slot * leaves_a_child < count ? keys[slot * leaves_a_child] - 1 :
							    TREE_KEY_MAX;
}

void tree_fill(struct builder *builder, struct tree *tree, struct leaves *leaves)
{
	size_t count = array_count(&leaves->keys, uint64_t), reach = 1;
	void *values = builder_table(builder, &tree->values, count, leaves->values.bytes);

	if (values && count) {
		memcpy(values, leaves->values.data, leaves->values.bytes);
		for (; reach < count; reach *= TREE_FANOUT)
			tree->depth++;
		for (uint32_t depth = 0; reach >= TREE_FANOUT; depth++) {
			reach /= TREE_FANOUT;
			fill_level(builder, &tree->levels[depth], leaves, reach);
		}
	}
	array_free(&leaves->keys);
	array_free(&leaves->values);
}
