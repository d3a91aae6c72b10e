/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the fuzz targets share. */
#pragma once

#include "explain/explain.h"
#include "image/compile.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* Unlike assert(), it survives NDEBUG, and is heard while the product's messages are muted. */
#define require(condition) ((condition) ? (void)0 : broken(__FILE__ ": " #condition))
void broken(const char *promise) __attribute__((noreturn));

/* Gets a query, and the answer that the compiled image gave. */
typedef void (*answer_fn)(const struct judge *judge, const struct query *query,
			  const struct answer *answer);

/* Compiles the snapshot, then asks about each of its entries and their neighbours. */
void ask_about_entries(const struct snapshot *snapshot, bool bogons, double approximate,
		       answer_fn check);
