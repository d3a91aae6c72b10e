/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From the bytes of one list to its entries. */
#pragma once

#include "fetch/input.h"
#include "formats/parser.h"

/*
 * Fills `list`, whose name and action are set, and reports its bad lines. `tallies`, if given, gets
 * an array of struct tally.
 */
bool list_read(struct list *list, struct input *input, struct array *tallies);
