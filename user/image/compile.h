/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From a snapshot to an image. */
#pragma once

#include "image/builder.h"
#include "image/flatten.h"

/* Saved as it is. */
struct blooms {
	struct bloom_size addresses;
	struct bloom_size names;
	struct bloom_size approximate;
};

struct compiled {
	struct builder builder;
	struct blooms blooms;
};

#define __cleanup_compiled __cleanup(compiled_free)

/*
 * Also notes in `holes` what each one spared. `approximate` is the false-positive rate to accept
 * for dropped single addresses, or 0.
 */
int image_compile(struct compiled *compiled, const struct snapshot *snapshot, struct array *holes,
		  double approximate);
void compiled_free(struct compiled *compiled);
