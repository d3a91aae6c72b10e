/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the names of a table's columns, or of a JSON object's keys, say about them. */
#pragma once

#include "formats/parser.h"
#include "formats/row.h"

#define BEST_INDICATOR_RANK 2

/* How well a name says that its column holds the entry: 0 if it does not. */
int indicator_rank(const char *name, size_t length);

/* Finds the column with the range end or prefix length of `columns->indicator`, if there is one. */
void find_extent(struct columns *columns, const struct row *row);

/* The layout that a row gives as a header. Its `header` is HEADER_ROW if a name is known. */
struct columns columns_of_header(const struct row *row);

/* The remark for a row in which another column could have been meant. */
extern const char picked_from_several[];
