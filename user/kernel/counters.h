/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The per-CPU counters, summed. */
#pragma once

#include "kernel/filter.h"

int counters_read(const struct filter *filter, struct counters *totals);

/* Starts the counters from those of another version, if there are any. */
int counters_carry_over(struct filter *filter);
int list_hits_read(const struct filter *filter, uint32_t slot, struct list_hits *hits);

/* 1, 0 or an error. */
int list_hits_is_labelled(const struct filter *filter, uint32_t slot);

/* Zeroes a slot and labels it with `name`, which is empty for a slot that no list has. */
int list_hits_reset(const struct filter *filter, uint32_t slot, const char *name);

static inline uint64_t counters_matches(const struct counters *totals)
{
	return totals->dropped_packets + totals->flagged_packets + totals->allowed_packets;
}

/* The packets whose source was looked up and not found. */
static inline uint64_t counters_unlisted(const struct counters *totals)
{
	return totals->passed_packets - totals->unreadable_packets - totals->exempt_packets;
}
