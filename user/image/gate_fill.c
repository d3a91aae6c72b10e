// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/gate_fill.h"

#include "image/steps.h"
#include "ranges.h"

#define GATE_BITS_A_CELL 16
#define GATE_MIN_ORDER 12
#define GATE_MAX_ORDER4 24
#define GATE_MAX_ORDER6 28
#define GATE_CELLS_A_STEP 2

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

static void mark_cells(struct builder *builder, const struct gate *gate, const struct array *steps,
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

bool gate4_fill(struct builder *builder, struct gate *gate, const struct array *steps)
{
	gate->cell_shift =
		32 - gate_place(builder, gate, array_count(steps, struct step), GATE_MAX_ORDER4);
	if (builder->overflowed)
		return false;
	mark_cells(builder, gate, steps, IPV4);
	return true;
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

bool gate6_fill(struct builder *builder, struct gate *gate, const struct array *steps)
{
	int cell_shift = choose_cell_shift6(steps);
	uint64_t cells = cells_touched6(steps, cell_shift);

	gate->cell_shift = cell_shift;
	gate->index_shift = 64 - gate_place(builder, gate, cells, GATE_MAX_ORDER6);
	if (builder->overflowed)
		return false;
	mark_cells(builder, gate, steps, IPV6);
	return true;
}
