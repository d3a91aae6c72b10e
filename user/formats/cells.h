/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finding the entry among a row's cells, and reading it. */
#pragma once

#include "formats/parser.h"
#include "formats/row.h"

/* Also true of a mistyped entry, which must be rejected and not passed over for a later column. */
bool resembles_entry(const struct row *row, size_t at);

/* The row's column count if no cell resembles one. */
size_t first_entry(const struct row *row);

bool has_indicator(const struct columns *columns, const struct row *row);

/* Reads the cell, with what the columns that belong to it add. */
bool read_cell(struct parser *parser, const struct row *row, size_t at);
