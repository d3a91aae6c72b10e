/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reading every source into one snapshot. A list that fails keeps its last good copy. */
#pragma once

#include "lists/origin.h"
#include "lists/source.h"
#include "snapshot/snapshot.h"

struct gathering {
	struct snapshot *snapshot; /* may come to borrow from `previous` */
	const struct snapshot *previous;
	bool force;
	bool keep_going; /* after a failure that has no good copy */
	blame_fn blame;
	struct array *tallies; /* if set, an array of struct tally for each of MAX_LISTS lists */

	size_t failures;
	size_t successes;
	bool overrode_guard;
};

int lists_gather(struct gathering *gathering, const struct array *sources);
