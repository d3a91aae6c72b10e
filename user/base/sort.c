// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/sort.h"

#define DIGITS 256
#define FEW_RECORDS 32
#define MAX_RECORD_BYTES 64
/* With this few key bytes left, a pass for each beats splitting again, if the run is in cache. */
#define FEW_DIGITS 3
#define CACHED_BYTES (512 << 10)
#define UNSTABLE_SCRATCH_BYTES (8 * CACHED_BYTES)
#define PREFETCH_BYTES 128

static __always_inline bool is_sorted(const char *run, size_t count, struct record_shape shape)
{
	for (; count > 1; count--, run += shape.size)
		if (record_key(run, shape) > record_key(run + shape.size, shape))
			return false;
	return true;
}

static __always_inline void insertion_sort(char *run, size_t count, struct record_shape shape)
{
	for (size_t next = 1; next < count; next++) {
		uint64_t held[MAX_RECORD_BYTES / sizeof(uint64_t)];
		char *hole = run + next * shape.size;
		u128 key = record_key(hole, shape);

		memcpy(held, hole, shape.size);
		for (; hole > run && record_key(hole - shape.size, shape) > key; hole -= shape.size)
			memcpy(hole, hole - shape.size, shape.size);
		memcpy(hole, held, shape.size);
	}
}

/* Where the records with each value of one key byte will start, once ordered by it. */
static __always_inline void find_starts(const char *run, size_t count, size_t size, size_t digit,
					uint32_t starts[DIGITS])
{
	uint32_t start = 0;

	memset(starts, 0, DIGITS * sizeof(*starts));
	for (size_t at = 0; at < count; at++)
		starts[(uint8_t)run[at * size + digit]]++;
	for (int value = 0; value < DIGITS; value++) {
		uint32_t length = starts[value];

		starts[value] = start;
		start += length;
	}
}

/* Orders `from` into `to` by one key byte. `ends` gets where each byte value's records end. */
static __always_inline void distribute(const char *from, char *to, size_t count, size_t size,
				       size_t digit, uint32_t ends[DIGITS])
{
	find_starts(from, count, size, digit, ends);
	for (size_t at = 0; at < count; at++, from += size)
		memcpy(to + ends[(uint8_t)from[digit]]++ * size, from, size);
}

static __always_inline void swap_records(char *one, char *other, size_t size)
{
	uint64_t held[2][MAX_RECORD_BYTES / sizeof(uint64_t)];

	memcpy(held[0], one, size);
	memcpy(held[1], other, size);
	memcpy(one, held[1], size);
	memcpy(other, held[0], size);
}

/*
 * The same within one buffer, and not stably. Each swap settles one record. The one that it brings
 * back waits for the next sweep, so that no swap has to wait for the one before.
 */
static __always_inline void distribute_in_place(char *run, size_t count, size_t size, size_t digit,
						uint32_t ends[DIGITS])
{
	uint32_t limits[DIGITS];

	find_starts(run, count, size, digit, ends);
	memcpy(limits, ends + 1, (DIGITS - 1) * sizeof(*ends));
	limits[DIGITS - 1] = count;
	while (memcmp(ends, limits, sizeof(limits)) != 0)
		for (int value = 0; value < DIGITS; value++)
			for (size_t at = ends[value]; at < limits[value]; at++) {
				char *home = run + ends[(uint8_t)run[at * size + digit]]++ * size;

				__builtin_prefetch(home + PREFETCH_BYTES, 1);
				swap_records(run + at * size, home, size);
			}
}

/* Records that agree on all but their `digits` lowest key bytes, in one of the two buffers. */
struct run {
	uint32_t starts[2];
	uint32_t count;
	uint8_t digits;
	uint8_t buffer;
};

struct sorter {
	char *buffers[2]; /* the records, and scratch space */
	size_t scratch_bytes;
	/* A stack, so a run and its parts are done with the scratch before another needs it. */
	struct array pending;
};

static __always_inline void split_run(struct sorter *sorter, struct run run, char *const at[2],
				      size_t size)
{
	bool in_place = run.count * size > sorter->scratch_bytes;
	uint32_t ends[DIGITS], start = 0;

	if (in_place)
		distribute_in_place(at[0], run.count, size, run.digits - 1, ends);
	else
		distribute(at[run.buffer], at[!run.buffer], run.count, size, run.digits - 1, ends);
	for (int value = 0; value < DIGITS; start = ends[value++])
		if (ends[value] > start)
			*array_push(&sorter->pending, struct run) = (struct run){
				{ run.starts[0] + start, in_place ? 0 : run.starts[1] + start },
				ends[value] - start,
				run.digits - 1,
				!in_place && !run.buffer,
			};
}

static __always_inline void sort_run(struct sorter *sorter, struct run run,
				     struct record_shape shape)
{
	char *at[2] = { sorter->buffers[0] + run.starts[0] * shape.size,
			sorter->buffers[1] + run.starts[1] * shape.size };
	uint32_t ends[DIGITS];

	if (run.count <= FEW_RECORDS) {
		insertion_sort(at[run.buffer], run.count, shape);
	} else if (!run.digits ||
		   (run.digits <= FEW_DIGITS && run.count * shape.size <= CACHED_BYTES)) {
		for (size_t digit = 0; digit < run.digits; digit++, run.buffer ^= 1)
			distribute(at[run.buffer], at[!run.buffer], run.count, shape.size, digit,
				   ends);
	} else {
		split_run(sorter, run, at, shape.size);
		return;
	}
	if (run.buffer)
		memcpy(at[0], at[1], run.count * shape.size);
}

static __always_inline void sort_shaped(struct array *records, struct record_shape shape,
					size_t scratch_bytes)
{
	struct sorter sorter = { .buffers = { records->data }, .scratch_bytes = scratch_bytes };
	size_t count = records->bytes / shape.size;

	if (is_sorted(records->data, count, shape))
		return;
	sorter.buffers[1] = zalloc(scratch_bytes);
	*array_push(&sorter.pending, struct run) =
		(struct run){ .count = count, .digits = shape.key_size };
	while (sorter.pending.bytes) {
		sorter.pending.bytes -= sizeof(struct run);
		sort_run(&sorter, *(struct run *)array_end(&sorter.pending), shape);
	}
	array_free(&sorter.pending);
	free(sorter.buffers[1]);
}

/* Constant sizes turn each memcpy() into plain moves, for the shapes that come in millions. */
static void sort_within(struct array *records, struct record_shape shape, size_t scratch_bytes)
{
	if (shape.size == 8 && shape.key_size == 4)
		sort_shaped(records, (struct record_shape){ 8, 4 }, scratch_bytes);
	else if (shape.size == 16 && shape.key_size == 4)
		sort_shaped(records, (struct record_shape){ 16, 4 }, scratch_bytes);
	else if (shape.size == 24 && shape.key_size == 16)
		sort_shaped(records, (struct record_shape){ 24, 16 }, scratch_bytes);
	else
		sort_shaped(records, shape, scratch_bytes);
}

void sort_records(struct array *records, struct record_shape shape)
{
	sort_within(records, shape, records->bytes);
}

void sort_records_unstably(struct array *records, struct record_shape shape)
{
	sort_within(records, shape, MIN(records->bytes, UNSTABLE_SCRATCH_BYTES));
}

bool records_are_sorted(const struct array *records, struct record_shape shape)
{
	return records->bytes % shape.size == 0 &&
	       is_sorted(records->data, records->bytes / shape.size, shape);
}

size_t records_up_to(const struct array *records, struct record_shape shape, u128 key)
{
	size_t low = 0, high = records->bytes / shape.size;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (record_key((const char *)records->data + middle * shape.size, shape) <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
