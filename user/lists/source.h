/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Where lists come from: the arguments that a filter remembers. */
#pragma once

#include <limits.h>

#include "fetch/location.h"
#include "snapshot/list.h"

/* Saved as it is. */
struct source {
	uint32_t action;
	uint8_t is_snapshot;
	uint8_t is_stream; /* cannot be read twice, so its saved entries stand in */
	uint8_t is_fresh;  /* named by the running command; never saved as set */
	uint8_t padding;
	char location[PATH_MAX];
};

/* Appends to an array of struct source. A path becomes absolute, with its symlinks unresolved. */
int sources_add(struct array *sources, enum action action, bool is_snapshot, const char *argument);

/* Appends each remembered source whose kind is not in `sources` yet. */
void sources_keep_other_kinds(struct array *sources, const struct array *remembered);

bool sources_are_sound(const struct array *sources);

/* Refuses two URLs with one public name: a list is known by that, so only one would be read. */
int sources_check_distinct(const struct array *sources);
