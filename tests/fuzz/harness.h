/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the fuzz targets share. */
#pragma once

#include "explain/explain.h"
#include "image/compile.h"
#include "require.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* Gets a query, and the answer that the compiled image gave. */
typedef void (*answer_fn)(const struct judge *judge, const struct query *query,
			  const struct answer *answer);

/* Compiles the snapshot, then asks about each of its entries and their neighbours. */
void ask_about_entries(const struct snapshot *snapshot, bool bogons, double approximate,
		       answer_fn check);
