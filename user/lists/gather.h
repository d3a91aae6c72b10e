/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reading every source into one snapshot. */
#pragma once

#include "lists/source.h"
#include "snapshot/snapshot.h"

/* `snapshot` may borrow from `previous`. */
int lists_gather(struct snapshot *snapshot, const struct array *sources,
		 const struct snapshot *previous);
