/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Changes to a list that are more often an accident at its publisher than meant. */
#pragma once

#include "fetch/input.h"
#include "snapshot/list.h"

/* How much some lists hold and cover. */
struct footprint {
	uint64_t entries;
	uint64_t whole_tlds;
	double public_shares[FAMILY_COUNT];
};

void footprint_add(struct footprint *footprint, const struct list *list);
bool guard_update(const struct footprint *old, const struct footprint *new,
		  struct failure *failure);
