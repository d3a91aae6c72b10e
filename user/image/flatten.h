/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From all lists' address entries to one answer for each address. */
#pragma once

#include "image/sparing.h"
#include "image/steps.h"
#include "image/tag_order.h"

/* One or more hosts in a row. With TAG_NONE, each has its tag in place of a line. */
struct host_run {
	const char *first;
	uint32_t count;
	uint32_t tag;
};

/* One family. A host outranks the step that it lies in. */
struct flat {
	enum family family;
	struct array
		runs; /* of struct host_run, in `copies` or the snapshot; no host comes twice */
	struct array copies;
	struct array steps;
	struct array approximate; /* hosts that only the approximate filter holds */
};

/* The result must not outlive `snapshot`. */
struct flat flatten(const struct snapshot *snapshot, enum family family, struct array *holes,
		    bool approximate);
void flat_free(struct flat *flat);
