// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/ranges_fill.h"

#include "image/gate_fill.h"
#include "image/steps.h"
#include "image/tree_fill.h"
#include "ranges.h"

void ranges4_fill(struct builder *builder, struct ranges4 *ranges, const struct array *steps)
{
	struct leaves leaves = {};

	if (!steps->bytes || !gate4_fill(builder, &ranges->gate, steps))
		return;
	leaves_add(&leaves, 0, TAG_NONE);
	array_for_each(step, steps, const struct step)
		leaves_add(&leaves, step->first, step->tag);
	tree_fill(builder, &ranges->tree, &leaves);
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

	if (!steps->bytes || !gate6_fill(builder, &ranges->gate, steps))
		return;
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
