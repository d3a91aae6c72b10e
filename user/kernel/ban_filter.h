/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The counting Bloom filter in front of the ban table. Packets read only its bits; each bit has a
 * counter, which lets a ban be taken out again.
 */
#pragma once

#include "kernel/filter.h"
#include "live.h"
#include "snapshot/bans.h"

struct ban_filter {
	struct live *live;
	uint64_t *words;
	size_t word_count;
	struct array large; /* a view of the words, if they have outgrown `live` */
	struct array counts;
};

/* How many bans fit in the filter that is built for so many. */
size_t ban_capacity_for(size_t bans);

void ban_filter_close(struct ban_filter *filter);

/* Returns 1 if there is no filter with room for `bans` bans. */
int ban_filter_open(struct ban_filter *filter, const struct filter *shared, struct live *live,
		    size_t bans);
void ban_filter_add(struct ban_filter *filter, const struct ban *ban);
void ban_filter_remove(struct ban_filter *filter, const struct ban *ban);

/* Builds a filter of the right size beside the one in use, and switches to it. */
int ban_filter_rebuild(struct filter *shared, struct live *live, const struct array *bans);

uint32_t ban_levels_of(const struct array *bans);
