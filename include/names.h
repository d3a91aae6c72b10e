/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Which list decides a name or URL. Each of its keys is tried in a Bloom filter, then confirmed by
 * a keyed fingerprint of 71 bits beyond those that pick the bucket.
 */
#pragma once

#include "bloom.h"
#include "cuckoo.h"
#include "siphash.h"
#include "subject.h"

/* A node has these where an address's slot has its tag. */
#define NODE_USED 1
#define NODE_HAS_PATHS 2 /* a host with URL entries */
#define NODE_SETTLED 4	 /* an exception is in play, and the tags already weigh all wider keys */

struct node_tags {
	__u16 check;
	__u8 self;
	__u8 below; /* for subdomains, or for what is in a folder */
};

struct name_search {
	struct walk walk;
	__u32 tag;
	__u32 bloom_hit; /* some key passed the Bloom filter and is not in the table */
	__u32 has_paths;
};

/* Reads up to eight bytes past the text. */
static __always_inline struct siphash name_hash_start(const struct image *image, const __u8 *text,
						      __u64 length)
{
	struct siphash state = siphash_start(image->name_key);
	__u64 last = siphash_last_word(load_u64(text + (length & ~7ULL)), length);

	for (__u64 at = 0; at < SUBJECT_MAX_BYTES && at + 8 <= length; at += 8)
		siphash_absorb(&state, load_u64(text + at));
	siphash_absorb(&state, last);
	return state;
}

/* The first half gives a place and 16 bits that the slot stores; the Bloom filter uses both. */
static __always_inline struct hash name_bloom_hash(__u32 place, __u16 check)
{
	return (struct hash){ .value = (__u64)place << 16 | check, .place = place };
}

static __always_inline const __u8 *node_in_bucket(const __u8 *bucket, __u64 word, __u16 check)
{
#pragma GCC unroll 2
	for (int slot = 0; slot < CUCKOO_SLOTS; slot++, bucket += CUCKOO_NAME)
		if ((load_u64(bucket) ^ word) < TAG_COUNT &&
		    ((const struct node_tags *)(bucket + 8))->check == check)
			return bucket;
	return NULL;
}

static __always_inline const __u8 *node_find(const struct image *image, struct hash hash,
					     __u16 check)
{
	const __u8 *bucket = table_data(image, &image->names);
	__u64 word = cuckoo_check(CUCKOO_NAME, hash);

	bucket += table_index(&image->names, hash.place) * CUCKOO_SLOTS * CUCKOO_NAME;
	return node_in_bucket(bucket, word, check) ?:
		       node_in_bucket(bucket + cuckoo_stride(hash.value) * CUCKOO_SLOTS *
						       CUCKOO_NAME,
				      word | cuckoo_second(CUCKOO_NAME), check);
}

static __always_inline __u64 level_bit(__u32 level)
{
	return 1ULL << (level < 63 ? level : 63);
}

/* Whether any entry has as many labels, or as many folders, as the current key. */
static __always_inline bool level_is_used(const struct image *image, const struct walk *walk)
{
	if (walk->kind > KEY_FOLDER)
		return true;
	return (walk->kind == KEY_FOLDER ? image->folder_levels : image->label_levels) &
	       level_bit(walk->level);
}

/* Weighs the walk's current key. */
static __always_inline void name_search_probe(const struct image *image,
					      const struct subject *subject,
					      struct name_search *search)
{
	struct siphash state =
		name_hash_start(image, &subject->text[search->walk.start & 255],
				(search->walk.end - search->walk.start) & SUBJECT_MASK);
	__u64 first = siphash_first_half(&state);
	const struct node_tags *tags;
	const __u8 *node;
	__u32 tag;

	if (!bloom_test(image, &image->name_bloom, name_bloom_hash(first >> 32, first),
			BLOOM_HASHES))
		return;
	node = node_find(image, (struct hash){ siphash_second_half(&state), first >> 32 }, first);
	if (!node) {
		search->bloom_hit = true;
		return;
	}
	tags = (const void *)(node + 8);
	tag = walk_is_above(&search->walk, subject) ? tags->below : tags->self;
	search->tag = *node & NODE_SETTLED ? tag : tag_stronger(search->tag, tag);
	if (search->walk.kind == KEY_HOST)
		search->has_paths = *node & NODE_HAS_PATHS;
}

static __always_inline void name_search_start(struct name_search *search,
					      const struct subject *subject)
{
	walk_start(&search->walk, subject);
	search->tag = TAG_NONE;
	search->bloom_hit = search->has_paths = false;
}

/*
 * Moves to the next key that is worth a probe; false if none is left. Where that is because a bare
 * name has `has_paths`, the caller may add a path to the subject and go on.
 */
static __always_inline bool name_search_advance(const struct subject *subject,
						struct name_search *search)
{
	if (search->walk.kind == KEY_HOST && !(search->has_paths && subject->path_end))
		return false;
	return walk_next(&search->walk, subject);
}

/* Call until it returns false; `search->tag` is then the answer. */
static __always_inline bool name_search_step(const struct image *image,
					     const struct subject *subject,
					     struct name_search *search)
{
	if (!name_search_advance(subject, search))
		return false;
	if (level_is_used(image, &search->walk))
		name_search_probe(image, subject, search);
	return true;
}
