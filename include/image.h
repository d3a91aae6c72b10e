/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The image: one immutable block that starts with struct image and holds every table.
 *
 * In the kernel it is the only value of a frozen array map. The verifier reads such a map's header
 * as constants, so it proves each table access in bounds without a check at run time, and deletes
 * the code for tables that are empty.
 */
#pragma once

#include "portable.h"

#define IMAGE_MAX_BYTES (512U << 20)
#define MAX_LISTS 250

/* A tag names the list that matched. Tags count from 1, the strongest list first. */
#define TAG_NONE 0
#define TAG_BANNED 253
#define TAG_APPROXIMATE 254 /* a hit in the approximate filter, which names no list */
#define TAG_SPARED 255	    /* keeps the approximate filter off an address */
#define TAG_COUNT 256

/* Strongest first. */
enum action {
	ACTION_ALLOW,
	ACTION_DROP,
	ACTION_FLAG,
	ACTION_PASS,
};

/* `count` elements, starting `offset` bytes into the image. */
struct table {
	__u32 offset;
	__u32 count;
};

#define TREE_FANOUT 8
#define TREE_MAX_DEPTH 9

struct tree {
	__u32 depth;
	struct table values;
	struct table levels[TREE_MAX_DEPTH];
};

/* One bit for each cell of addresses, set if any range may reach into the cell. */
struct gate {
	__u32 cell_shift;
	__u32 index_shift;
	struct table words;
};

struct ranges4 {
	struct gate gate;
	struct tree tree;
};

/* The first 64 bits pick a place in `halves`; 32 more at a time refine it where that is needed. */
struct ranges6 {
	struct gate gate;
	struct tree halves[2];
	struct tree refine[2];
};

struct image {
	__u64 seeds[2];
	struct table bloom;
	struct table hosts4;
	__u64 hosts4_are_narrow; /* their slots are CUCKOO_16 */
	struct table hosts6;
	struct ranges4 ranges4;
	struct ranges6 ranges6;
	struct table approximate;
	__u64 approximate_hashes;
	__u64 name_key[2];
	__u64 label_levels; /* a bit for each number of labels that some entry has */
	__u64 folder_levels;
	struct table name_bloom;
	struct table names;
	__u8 actions[TAG_COUNT];
};

/* What a lookup found. */
struct match {
	__u32 tag;
	bool bloom_hit;
};

static __always_inline const void *table_data(const struct image *image, const struct table *table)
{
	return (const char *)image + table->offset;
}

/* Maps a uniform 32-bit hash onto a table of any size without dividing. */
static __always_inline __u64 table_index(const struct table *table, __u32 place)
{
	__u64 index = multiply_by_constant(place, table->count) >> 32;

	opaque(index);
	return index;
}

static __always_inline enum action image_action(const struct image *image, __u32 tag)
{
	return image->actions[tag % TAG_COUNT];
}

static __always_inline __u32 tag_stronger(__u32 one, __u32 other)
{
	return one - 1 < other - 1 ? one : other;
}
