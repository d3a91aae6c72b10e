// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/ranges_fill.h"

#include "image/steps.h"
#include "ranges.h"

#define GATE_BITS_A_CELL 16
#define GATE_MIN_ORDER 12
#define GATE_MAX_ORDER4 24
#define GATE_MAX_ORDER6 28
#define GATE_CELLS_A_STEP 2

/* The steps of one tree, in order. */
struct leaves {
	struct array keys;   /* of uint64_t */
	struct array values; /* of uint32_t */
};

/* A step with the same key as the last one replaces it. */
static void leaves_add(struct leaves *leaves, uint64_t key, uint32_t value)
{
	if (leaves->keys.bytes && ((uint64_t *)array_end(&leaves->keys))[-1] == key) {
		((uint32_t *)array_end(&leaves->values))[-1] = value;
		return;
	}
	*array_push(&leaves->keys, uint64_t) = key;
	*array_push(&leaves->values, uint32_t) = value;
}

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

/* Uses `leaves` up. */
static void tree_fill(struct builder *builder, struct tree *tree, struct leaves *leaves)
{
	size_t count = array_count(&leaves->keys, uint64_t), reach = 1;
	void *values = builder_table(builder, &tree->values, count, leaves->values.bytes);

	if (values && count) {
		memcpy(values, leaves->values.data, leaves->values.bytes);
		for (; reach < count; reach *= TREE_FANOUT)
			tree->depth++;
		for (uint32_t depth = 0; (reach /= TREE_FANOUT); depth++)
			fill_level(builder, &tree->levels[depth], leaves, reach);
	}
	array_free(&leaves->keys);
	array_free(&leaves->values);
}

/* Places a gate of about GATE_BITS_A_CELL bits for each cell, and gives log2 of its bits. */
static int gate_place(struct builder *builder, struct gate *gate, uint64_t cells, int max_order)
{
	int order = GATE_MIN_ORDER;

	while (order < max_order && (1ULL << order) < cells * GATE_BITS_A_CELL)
		order++;
	builder_table(builder, &gate->words, (1ULL << order) / 64, (1ULL << order) / 8);
	return order;
}

static u128 step_last(const struct array *steps, const struct step *step, enum family family)
{
	return step + 1 == array_end(steps) ? low_bits(family_bits(family)) : step[1].first - 1;
}

static void gate_fill(struct builder *builder, const struct gate *gate, const struct array *steps,
		      enum family family)
{
	uint64_t *words = (uint64_t *)table_data(builder->image, &gate->words);
	uint32_t shift = gate->cell_shift + (family == IPV6 ? 64 : 0);

	array_for_each(step, steps, const struct step) {
		u128 last = step_last(steps, step, family) >> shift;

		for (u128 cell = step->first >> shift; step->tag && cell <= last; cell++) {
			uint64_t index =
				family == IPV6 ? gate_index6(builder->image, gate, cell) : cell;

			words[index / 64] |= 1ULL << (index % 64);
		}
	}
}

void ranges4_fill(struct builder *builder, struct ranges4 *ranges, const struct array *steps)
{
	struct leaves leaves = {};

	if (!steps->bytes)
		return;
	ranges->gate.cell_shift = 32 - gate_place(builder, &ranges->gate,
						  array_count(steps, struct step), GATE_MAX_ORDER4);
	if (builder->overflowed)
		return;
	gate_fill(builder, &ranges->gate, steps, IPV4);
	leaves_add(&leaves, 0, TAG_NONE);
	array_for_each(step, steps, const struct step)
		leaves_add(&leaves, step->first, step->tag);
	tree_fill(builder, &ranges->tree, &leaves);
}

static u128 cells_touched6(const struct array *steps, int cell_shift)
{
	u128 cells = 0;

	array_for_each(step, steps, const struct step)
		if (step->tag)
			cells += (step_last(steps, step, IPV6) >> (64 + cell_shift)) -
				 (step->first >> (64 + cell_shift)) + 1;
	return cells;
}

/* The finest cells of which the ranges touch only a few each. */
static int choose_cell_shift6(const struct array *steps)
{
	u128 budget = GATE_CELLS_A_STEP * array_count(steps, struct step) + (1 << GATE_MIN_ORDER);
	int low = 0, high = 63;

	while (low < high) {
		int middle = (low + high) / 2;

		if (cells_touched6(steps, middle) <= budget)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* An IPv6 address is three digits, of 64, 32 and 32 bits. */
#define DIGITS6 3
static const int bits_below[DIGITS6] = { 64, 32, 0 };

struct splitter {
	struct leaves halves[2];
	struct leaves refine[DIGITS6 - 1];
	uint32_t next_cell;
	/* For each later digit, the cell being divided: its number, or 0, and its address. */
	uint32_t cell[DIGITS6];
	u128 prefix[DIGITS6];
	uint32_t tag;
};

static void splitter_emit(struct splitter *splitter, int digit, u128 address, uint32_t value)
{
	uint64_t key = address >> bits_below[digit];

	if (digit) {
		key = (uint64_t)splitter->cell[digit] << 32 | (uint32_t)key;
		leaves_add(&splitter->refine[digit - 1], key, value);
		return;
	}
	if (key > TREE_KEY_MAX && !splitter->halves[1].keys.bytes)
		leaves_add(&splitter->halves[1], 0, splitter->tag);
	leaves_add(&splitter->halves[key > TREE_KEY_MAX], key & TREE_KEY_MAX, value);
}

/* Ends the cell that `digit` divides. The tag in force goes on in the cell after it, if any. */
static void splitter_close(struct splitter *splitter, int digit)
{
	u128 next = splitter->prefix[digit] + ((u128)1 << bits_below[digit - 1]);

	if (splitter->cell[digit] && (digit == 1 ? next : next & low_bits(bits_below[digit - 2])))
		splitter_emit(splitter, digit - 1, next, splitter->tag);
	splitter->cell[digit] = 0;
}

static void splitter_add(struct splitter *splitter, const struct step *step)
{
	int digit;

	for (digit = DIGITS6 - 1; digit; digit--)
		if ((step->first ^ splitter->prefix[digit]) >> bits_below[digit - 1])
			splitter_close(splitter, digit);
	for (; step->first & low_bits(bits_below[digit]); digit++) {
		u128 prefix = step->first & ~low_bits(bits_below[digit]);

		if (splitter->cell[digit + 1])
			continue;
		splitter_emit(splitter, digit, prefix, splitter->next_cell);
		splitter->cell[digit + 1] = splitter->next_cell++;
		splitter->prefix[digit + 1] = prefix;
		splitter_emit(splitter, digit + 1, prefix, splitter->tag);
	}
	splitter_emit(splitter, digit, step->first, step->tag);
	splitter->tag = step->tag;
}

void ranges6_fill(struct builder *builder, struct ranges6 *ranges, const struct array *steps)
{
	struct splitter splitter = { .next_cell = TAG_COUNT };
	struct gate *gate = &ranges->gate;

	if (!steps->bytes)
		return;
	gate->cell_shift = choose_cell_shift6(steps);
	gate->index_shift =
		64 - gate_place(builder, gate, cells_touched6(steps, (int)gate->cell_shift),
				GATE_MAX_ORDER6);
	if (builder->overflowed)
		return;
	gate_fill(builder, gate, steps, IPV6);
	leaves_add(&splitter.halves[0], 0, TAG_NONE);
	array_for_each(step, steps, const struct step)
		splitter_add(&splitter, step);
	for (int digit = DIGITS6 - 1; digit; digit--)
		splitter_close(&splitter, digit);
	if (!splitter.halves[1].keys.bytes)
		leaves_add(&splitter.halves[1], 0, splitter.tag);
	for (int at = 0; at < 2; at++) {
		tree_fill(builder, &ranges->halves[at], &splitter.halves[at]);
		tree_fill(builder, &ranges->refine[at], &splitter.refine[at]);
	}
}
