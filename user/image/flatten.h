/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From all lists' address entries to one answer for each address. */
#pragma once

#include "image/sparing.h"
#include "image/steps.h"
#include "image/tag_order.h"

/* One family. A host outranks the step that it lies in, and has its tag in place of a line. */
struct flat {
	enum family family;
	struct array hosts;
	struct array steps;
	struct array approximate; /* hosts that only the approximate filter holds */
};

struct flat flatten(const struct snapshot *snapshot, enum family family, struct array *holes,
		    bool approximate);
void flat_free(struct flat *flat);
