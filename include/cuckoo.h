/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The exact table: cuckoo hashing with two buckets of two slots for each key.
 *
 * A slot holds, from the top, the hash's low bits, which of its two buckets the key is in, and the
 * tag. With CUCKOO_MIN_BUCKETS or more, the first bucket's index gives the hash's top nine bits,
 * so nothing is lost. The second bucket lies a little after the first, mostly on the same page, and
 * both are read without a branch so that their cache misses overlap.
 */
#pragma once

#include "hash.h"

#define CUCKOO_SLOTS 2
#define CUCKOO_MIN_BUCKETS 512
#define CUCKOO_SPARSE_BUCKETS 49152
#define CUCKOO_REACH 256

/* With this many buckets, ten bits of an IPv4 hash are left, and a slot can be half the size. */
#define CUCKOO_16_MIN_BUCKETS (1 << 22)
#define CUCKOO_16_TAGS 32

/* The values are bytes a slot. The larger slots have 64 bits as above, then more of the key. */
enum cuckoo_width {
	CUCKOO_16 = 2,
	CUCKOO_32 = 4,
	CUCKOO_NAME = 12,
	CUCKOO_WIDE = 16,
};

/* The bit that marks a key's second bucket. The tag is below it, and the hash above. */
static __always_inline __u64 cuckoo_second(enum cuckoo_width width)
{
	return width == CUCKOO_16 ? CUCKOO_16_TAGS : TAG_COUNT;
}

static __always_inline __u64 cuckoo_stored_hash(enum cuckoo_width width, __u64 slot)
{
	return slot / (2 * cuckoo_second(width));
}

static __always_inline __u64 cuckoo_stride(__u64 hash_value)
{
	return 1 + hash_value % CUCKOO_REACH;
}

/* A key's slot in its first bucket, less the tag. */
static __always_inline __u64 cuckoo_check(enum cuckoo_width width, struct hash hash)
{
	__u64 check = hash.value * 2 * cuckoo_second(width);

	return width == CUCKOO_16 ? (__u16)check : width == CUCKOO_32 ? (__u32)check : check;
}

/* The slot's tag if it holds this key, else TAG_NONE. An empty slot gives TAG_NONE either way. */
static __always_inline __u64 cuckoo_slot_tag(enum cuckoo_width width, const void *slot, __u64 check,
					     __u64 high)
{
	__u64 tag, mismatch;

	if (width <= CUCKOO_32) {
		tag = (width == CUCKOO_16 ? *(const __u16 *)slot : *(const __u32 *)slot) ^ check;
		mismatch = tag - cuckoo_second(width);
	} else {
		const __u64 *words = slot;

		tag = words[0] ^ check;
		mismatch = (tag / TAG_COUNT) | (words[1] ^ high);
		mismatch = (mismatch - 1) & ~mismatch;
	}
	opaque(mismatch);
	return tag & (__u64)((__s64)mismatch >> 63);
}

static __always_inline __u32 cuckoo_bucket_tag(enum cuckoo_width width, const char *bucket,
					       __u64 check, __u64 high)
{
	return (cuckoo_slot_tag(width, bucket, check, high) |
		cuckoo_slot_tag(width, bucket + width, check, high)) %
	       TAG_COUNT;
}

/* A small table is left mostly empty, so that a key is nearly always in its first bucket. */
static __always_inline bool cuckoo_is_sparse(const struct table *table)
{
	return table->count <= CUCKOO_SPARSE_BUCKETS;
}

static __always_inline __u32 cuckoo_find(const struct image *image, const struct table *table,
					 enum cuckoo_width width, struct hash hash, __u64 high)
{
	const char *bucket = table_data(image, table);
	__u64 check = cuckoo_check(width, hash);
	__u32 tag;

	bucket += table_index(table, hash.place) * CUCKOO_SLOTS * width;
	tag = cuckoo_bucket_tag(width, bucket, check, high);
	if (width != CUCKOO_16 && likely(cuckoo_is_sparse(table)) && likely(tag))
		return tag;
	bucket += cuckoo_stride(hash.value) * CUCKOO_SLOTS * width;
	return tag | cuckoo_bucket_tag(width, bucket, check | cuckoo_second(width), high);
}
