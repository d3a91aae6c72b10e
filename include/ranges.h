/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * CIDRs and ranges, flattened into disjoint steps and searched in a static B-tree. A lookup costs
 * the same however the steps cluster and however many prefix lengths the lists use.
 */
#pragma once

#include "image.h"

/* Keys have 63 bits, so that the sign of a difference compares them without a branch. */
#define TREE_KEY_MAX 0x7fffffffffffffffULL

/* IPv4 cells are few enough to have a bit each. IPv6 cells share bits by hash. */
static __always_inline __u64 gate_index6(const struct image *image, const struct gate *gate,
					 __u64 cell)
{
	return (cell * image->seeds[1]) >> gate->index_shift;
}

static __always_inline bool gate_test(const struct image *image, const struct gate *gate,
				      __u64 index)
{
	const __u64 *words = table_data(image, &gate->words);

	return gate->words.count && shift_right_mod64(words[index / 64], index) & 1;
}

/*
 * The value of the last step that starts at or before `key`. A node is one cache line that holds,
 * for each child, its first key less one.
 */
static __always_inline __u32 tree_find(const struct image *image, const struct tree *tree,
				       __u64 key)
{
	__u64 index = 0;

	for (__u32 depth = 0; depth < TREE_MAX_DEPTH && depth < tree->depth; depth++) {
		const __u64 *node = table_data(image, &tree->levels[depth]);

		opaque(index);
		if (index >= tree->levels[depth].count)
			return TAG_NONE;
		index *= TREE_FANOUT;
		node += index;
#pragma GCC unroll 7
		for (__u32 child = 1; child < TREE_FANOUT; child++)
			index += (node[child] - key) >> 63;
	}
	opaque(index);
	if (index >= tree->values.count)
		return TAG_NONE;
	return ((const __u32 *)table_data(image, &tree->values))[index];
}

static __always_inline __u32 ranges4_find(const struct image *image, const struct ranges4 *ranges,
					  __u32 address)
{
	if (likely(!gate_test(image, &ranges->gate, address >> ranges->gate.cell_shift)))
		return TAG_NONE;
	return tree_find(image, &ranges->tree, address);
}

/* A value too large for a tag numbers a cell that the next tree divides further. */
static __always_inline __u32 ranges6_find(const struct image *image, const struct ranges6 *ranges,
					  __u64 high, __u64 low)
{
	const struct tree *tree = ranges->halves;
	__u64 key = high & TREE_KEY_MAX;

	if (!gate_test(image, &ranges->gate,
		       gate_index6(image, &ranges->gate, high >> ranges->gate.cell_shift)))
		return TAG_NONE;
	if (high > TREE_KEY_MAX)
		tree++;
	for (int refined = 0;; tree = &ranges->refine[refined++]) {
		__u64 value = tree_find(image, tree, key);

		if (value < TAG_COUNT || refined == 2)
			return value;
		key = value << 32 | (refined ? (__u32)low : low >> 32);
	}
}
