/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From a snapshot to an image. */
#pragma once

#include "image/builder.h"
#include "image/flatten.h"

/* Saved as it is. */
struct bloom_size {
	uint64_t keys;
	uint64_t words;
	uint64_t hashes;
};

struct compiled {
	struct builder builder;
	struct bloom_size bloom;
};

#define __cleanup_compiled __cleanup(compiled_free)

/* Also notes in `holes` what each one spared. */
int image_compile(struct compiled *compiled, const struct snapshot *snapshot, struct array *holes);
void compiled_free(struct compiled *compiled);
