/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Telling which lists of a snapshot came from one source. */
#pragma once

#include "snapshot/snapshot.h"

struct group {
	enum action action;
	const char *name; /* of the one list, of the directory with a slash, or of the snapshot */
	enum {
		ONE_LIST,
		IN_DIRECTORY,
		IN_SNAPSHOT
	} kind;
};

bool group_holds(const struct group *group, const struct list *list);

/* The first of the snapshot's lists that the group holds, or NULL. */
const struct list *group_first(const struct group *group, const struct snapshot *snapshot);
