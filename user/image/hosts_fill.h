/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The tables for single addresses. */
#pragma once

#include "image/builder.h"
#include "image/flatten.h"

/* As cuckoo_fill(). */
bool hosts_fill(struct builder *builder, const struct flat flats[FAMILY_COUNT],
		uint32_t load_percent, struct bloom_size *bloom);

void approximate_fill(struct builder *builder, const struct flat flats[FAMILY_COUNT], double rate,
		      struct bloom_size *bloom);
