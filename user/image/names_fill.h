/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Compiling all lists' name and URL rules into one table. */
#pragma once

#include "image/cuckoo_fill.h"
#include "snapshot/snapshot.h"

/* As cuckoo_fill(). */
bool names_fill(struct builder *builder, const struct snapshot *snapshot, uint32_t load_percent,
		struct bloom_size *bloom);
