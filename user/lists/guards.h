/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Changes to a list that are more often an accident at its publisher than meant. */
#pragma once

#include "fetch/input.h"
#include "lists/group.h"

/*
 * Each compares what a source gives now with its `group` in the previous snapshot, and returns
 * false with the cause in `failure` if it objects.
 */
bool guard_list(const struct snapshot *previous, const struct group *group, const struct list *list,
		struct failure *failure);

/* A snapshot's lists are weighed together, since their names are its builder's to change. */
bool guard_lists(const struct snapshot *previous, const struct group *group,
		 const struct array *lists, struct failure *failure);

/* Only objects if no paths are left. Each file then meets guard_list(). */
bool guard_directory(const struct snapshot *previous, const struct group *group,
		     const struct array *paths, struct failure *failure);
