// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/sort.h"

#define DIGITS 256
#define FEW_RECORDS 32
#define MAX_RECORD_BYTES 64
/* With this few key bytes left, a pass for each beats splitting again, if the run is in cache. */
#define FEW_DIGITS 3
#define CACHED_BYTES (512 << 10)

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

/* Orders `from` into `to` by one key byte. `ends` gets where each byte value's records end. */
static __always_inline void distribute(const char *from, char *to, size_t count, size_t size,
				       size_t digit, uint32_t ends[DIGITS])
{
	uint32_t start = 0;

	memset(ends, 0, DIGITS * sizeof(*ends));
	for (size_t at = 0; at < count; at++)
		ends[(uint8_t)from[at * size + digit]]++;
	for (int value = 0; value < DIGITS; value++) {
		uint32_t length = ends[value];

		ends[value] = start;
		start += length;
	}
	for (size_t at = 0; at < count; at++, from += size)
		memcpy(to + ends[(uint8_t)from[digit]]++ * size, from, size);
}

/* Records that agree on all but their `digits` lowest key bytes, in one of the two buffers. */
struct run {
	uint32_t start;
	uint32_t count;
	uint8_t digits;
	uint8_t buffer;
};

static __always_inline void sort_run(char *const buffers[2], struct run run, struct array *pending,
				     struct record_shape shape)
{
	char *at[2] = { buffers[0] + run.start * shape.size, buffers[1] + run.start * shape.size };
	uint32_t ends[DIGITS], start = 0;

	if (run.count <= FEW_RECORDS) {
		insertion_sort(at[run.buffer], run.count, shape);
	} else if (!run.digits ||
		   (run.digits <= FEW_DIGITS && run.count * shape.size <= CACHED_BYTES)) {
		for (size_t digit = 0; digit < run.digits; digit++, run.buffer ^= 1)
			distribute(at[run.buffer], at[!run.buffer], run.count, shape.size, digit,
				   ends);
	} else {
		distribute(at[run.buffer], at[!run.buffer], run.count, shape.size, run.digits - 1,
			   ends);
		for (int value = 0; value < DIGITS; start = ends[value++])
			if (ends[value] > start)
				*array_push(pending, struct run) =
					(struct run){ run.start + start, ends[value] - start,
						      run.digits - 1, !run.buffer };
		return;
	}
	if (run.buffer)
		memcpy(at[0], at[1], run.count * shape.size);
}

static __always_inline void sort_shaped(struct array *records, struct record_shape shape)
{
	__cleanup_array struct array pending = {};
	size_t count = records->bytes / shape.size;
	char *buffers[2] = { records->data };

	if (is_sorted(records->data, count, shape))
		return;
	buffers[1] = zalloc(records->bytes);
	*array_push(&pending, struct run) =
		(struct run){ .count = count, .digits = shape.key_size };
	while (pending.bytes) {
		pending.bytes -= sizeof(struct run);
		sort_run(buffers, *(struct run *)array_end(&pending), &pending, shape);
	}
	free(buffers[1]);
}

void sort_records(struct array *records, struct record_shape shape)
{
	/*
	 * Constant sizes turn each memcpy() into plain moves, for the shapes that come in millions.
	 */
	if (shape.size == 8 && shape.key_size == 4)
		sort_shaped(records, (struct record_shape){ 8, 4 });
	else if (shape.size == 16 && shape.key_size == 4)
		sort_shaped(records, (struct record_shape){ 16, 4 });
	else if (shape.size == 24 && shape.key_size == 16)
		sort_shaped(records, (struct record_shape){ 24, 16 });
	else
		sort_shaped(records, shape);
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
