// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "builders.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tool.h"

#define KICKS_MAX 2000

/* @spare places follow the last one at which a key may start. */
static void *start_image(struct build *build, size_t places, size_t spare, size_t place_size)
{
	build->shape.places = places;
	build->size = (places + spare) * place_size;
	build->image = must_allocate(build->size, 1);
	return build->image;
}

static bool word_bloom(struct build *build)
{
	__u64 *words = start_image(build, build->count * build->bits_per_key / 64, 0, 8);

	/* The best number of bits to set, from 8 to 16 bits a key. */
	build->shape.detail = 2 + build->bits_per_key / 4;
	for (size_t k = 0; k < build->count; k++) {
		__u64 hash = hash_key(&build->shape, build->keys[k]);

		words[place_of(&build->shape, hash >> 32)] |= word_bits(&build->shape, hash);
	}
	return true;
}

static bool line_bloom(struct build *build)
{
	__u64 *words = start_image(build, build->count * build->bits_per_key / 512, 0, 64);

	for (size_t k = 0; k < build->count; k++) {
		__u64 hash = hash_key(&build->shape, build->keys[k]);
		__u64 *line = words + place_of(&build->shape, hash >> 32) * LINE_WORDS;

		for (int i = 0; i < LINE_WORDS; i++)
			line[i] |= 1ULL << line_bit(hash, i);
	}
	return true;
}

/* Puts @print in a free lane, or else in a random one. Returns what was there. */
static __u64 push_print(void *bucket, __u64 print)
{
	__u64 lanes, old;
	int shift = 0;

	memcpy(&lanes, bucket, sizeof(lanes));
	while (shift < 4 * PRINT_BITS && lanes >> shift & PRINT_MASK)
		shift += PRINT_BITS;
	if (shift == 4 * PRINT_BITS)
		shift = random() % 4 * PRINT_BITS;
	old = lanes >> shift & PRINT_MASK;
	lanes ^= (old ^ print) << shift;
	memcpy(bucket, &lanes, sizeof(lanes));
	return old;
}

static bool cuckoo_filter(struct build *build)
{
	void *buckets = start_image(build, build->count / (4 * 0.94), 1, PRINT_BUCKET_BYTES);

	for (size_t k = 0; k < build->count; k++) {
		__u64 hash = hash_key(&build->shape, build->keys[k]), print = cuckoo_print(hash);
		__u64 bucket = place_of(&build->shape, hash >> 32);

		for (int kicks = 0; print; kicks++) {
			if (kicks == KICKS_MAX)
				return false;
			print = push_print(buckets + bucket * PRINT_BUCKET_BYTES, print);
			bucket = other_print_bucket(&build->shape, bucket, print);
		}
	}
	return true;
}

static bool quotient_filter(struct build *build)
{
	size_t places = build->count / 0.75, next = 0;
	__u16 *slots = start_image(build, places, OFFSET_MASK + RUN_MAX, sizeof(*slots));
	__u8 *lengths = must_allocate(places + 1, 1);
	bool fits = true;

	for (size_t k = 0; k < build->count; k++)
		lengths[place_of(&build->shape, hash_key(&build->shape, build->keys[k]) >> 32)]++;
	for (size_t i = 0; i <= places; i++) {
		next = MAX(next, i);
		fits &= next - i <= OFFSET_MASK && lengths[i] <= RUN_MAX;
		slots[i] = (next - i) & OFFSET_MASK;
		next += lengths[i];
	}
	for (size_t k = 0; k < build->count; k++) {
		__u64 hash = hash_key(&build->shape, build->keys[k]),
		      home = place_of(&build->shape, hash >> 32);

		if (fits)
			slots[home + (slots[home] & OFFSET_MASK) + --lengths[home]] |=
				quotient_remainder(hash) << OFFSET_BITS;
	}
	free(lengths);
	return fits;
}

struct fuse_cell {
	__u64 hashes_xor;
	__u32 keys;
};

/* Takes out keys that have a slot to themselves, and lists those slots. Returns how many. */
static size_t peel(const struct shape *shape, struct fuse_cell *cells, size_t slots, __u32 *order)
{
	size_t queued = 0, peeled = 0;

	for (size_t i = 0; i < slots; i++)
		if (cells[i].keys == 1)
			order[queued++] = i;
	for (size_t next = 0; next < queued; next++) {
		__u32 own = order[next];
		__u64 shared[3];

		if (!cells[own].keys)
			continue;
		order[peeled++] = own;
		fuse_slots(shape, cells[own].hashes_xor, shared);
		for (int i = 0; i < 3; i++) {
			__u64 slot = shared[i];

			if (slot == own)
				continue;
			cells[slot].hashes_xor ^= cells[own].hashes_xor;
			if (--cells[slot].keys == 1)
				order[queued++] = slot;
		}
	}
	return peeled;
}

/* The sizes are those of Graf and Lemire's three-wise binary fuse filter. */
static __u8 *start_fuse_image(struct build *build)
{
	double slots = build->count * fmax(1.125, 0.875 + 0.25 * log(1e6) / log(build->count));
	size_t segment;

	build->shape.detail = fmin(18, log(build->count) / log(3.33) + 2.25);
	segment = 1 << build->shape.detail;
	return start_image(build, roundup((size_t)slots, segment) - 2 * segment, 2 * segment, 1);
}

static bool binary_fuse(struct build *build)
{
	__u8 *bytes = start_fuse_image(build);
	struct fuse_cell *cells = must_allocate(build->size, sizeof(*cells));
	__u32 *order = must_allocate(build->size, sizeof(*order));
	__u64 slots[3];
	size_t peeled;

	build->shape.end = build->size - 1;
	for (size_t k = 0; k < build->count; k++) {
		__u64 hash = hash_key(&build->shape, build->keys[k]);

		fuse_slots(&build->shape, hash, slots);
		for (int i = 0; i < 3; i++) {
			cells[slots[i]].hashes_xor ^= hash;
			cells[slots[i]].keys++;
		}
	}
	peeled = peel(&build->shape, cells, build->size, order);
	for (size_t next = peeled; next--;) {
		__u64 hash = cells[order[next]].hashes_xor;

		fuse_slots(&build->shape, hash, slots);
		bytes[order[next]] =
			fuse_print(hash) ^ bytes[slots[0]] ^ bytes[slots[1]] ^ bytes[slots[2]];
	}
	free(cells);
	free(order);
	return peeled == build->count;
}

static bool line_table(struct build *build)
{
	struct key_line *lines =
		start_image(build, build->count / (LINE_KEYS * 0.7), SPILL_MAX, sizeof(*lines));

	for (size_t k = 0; k < build->count; k++) {
		struct key_line *line =
			lines +
			place_of(&build->shape, hash_key(&build->shape, build->keys[k]) >> 32);
		size_t used;

		for (int spills = 1; line->lists[LINE_KEYS - 1]; spills++, line++) {
			if (spills == SPILL_MAX)
				return false;
			line->spilled = true;
		}
		used = strnlen((char *)line->lists, LINE_KEYS);
		line->keys[used] = build->keys[k];
		line->lists[used] = list_of(build->keys[k]);
	}
	return true;
}

static int compare_slots(const void *left, const void *right)
{
	const __u32 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static bool radix_table(struct build *build)
{
	/* A power of two, so that no run straddles a change in the bits that slots leave out. */
	size_t places = 1UL << MAX(8, (int)log2(build->count / 4.0)), end = places + 1;
	/* The verifier allows for a search of the longest run from the last start. */
	__u32 *words = start_image(build, places, 1 + build->count + 256, sizeof(*words));
	__u32 longest = 0;

	for (size_t k = 0; k < build->count; k++)
		words[place_of(&build->shape, permute_key(&build->shape, build->keys[k]))]++;
	for (size_t i = 0; i <= places; i++) {
		longest = MAX(longest, words[i]);
		end += words[i];
		words[i] = end;
	}
	for (size_t k = 0; k < build->count; k++) {
		__u32 permuted = permute_key(&build->shape, build->keys[k]);

		words[--words[place_of(&build->shape, permuted)]] =
			radix_slot(permuted, list_of(build->keys[k]));
	}
	for (size_t i = 0; i < places; i++)
		qsort(words + words[i], words[i + 1] - words[i], sizeof(*words), compare_slots);
	build->shape.end = end;
	build->shape.detail = 32 - __builtin_clz(longest);
	return true;
}

/* Puts @slot in a free half of @bucket, or else in a random one. Returns what was there. */
static __u32 push_slot(__u32 *bucket, __u32 slot)
{
	int half = bucket[1] ? random() % 2 : !!bucket[0];
	__u32 old = bucket[half];

	bucket[half] = slot;
	return old;
}

static bool cuckoo_table(struct build *build)
{
	__u32(*buckets)[2] = start_image(build, build->count / (2 * 0.8), CUCKOO_REACH, 8);

	for (size_t k = 0; k < build->count; k++) {
		__u32 permuted = permute_key(&build->shape, build->keys[k]);
		__u32 slot = cuckoo_slot(permuted, list_of(build->keys[k]));
		long bucket = place_of(&build->shape, permuted);

		for (int kicks = 0; (slot = push_slot(buckets[bucket], slot)); kicks++) {
			if (kicks == KICKS_MAX)
				return false;
			slot ^= SECOND_CHOICE;
			bucket += (slot & SECOND_CHOICE ? 1L : -1L) * cuckoo_distance(slot);
		}
	}
	return true;
}

builder *builder_for(const char *layout)
{
	static const struct {
		const char *name;
		builder *build;
	} builders[] = {
		{ "word_bloom", word_bloom },	    { "line_bloom", line_bloom },
		{ "cuckoo_filter", cuckoo_filter }, { "quotient_filter", quotient_filter },
		{ "binary_fuse", binary_fuse },	    { "line_table", line_table },
		{ "radix_table", radix_table },	    { "cuckoo_table", cuckoo_table },
	};

	for (size_t i = 0; i < sizeof(builders) / sizeof(*builders); i++)
		if (!strcmp(builders[i].name, layout))
			return builders[i].build;
	return NULL;
}
