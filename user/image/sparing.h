/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The addresses that lists do not block by default, and which entries still apply to them. */
#pragma once

#include "snapshot/snapshot.h"

/* The numbers are saved. */
enum spare_reason {
	SPARE_LOCAL_USE,
	SPARE_GATEWAY,
	SPARE_RESOLVER,
	SPARE_SSH_CLIENT,
	SPARE_REASON_COUNT,
};

/* A gap that sparing cuts into drop and flag lists. Saved as it is. */
struct hole {
	u128 first;
	u128 last;
	uint8_t family;
	uint8_t reason;
	uint8_t on_link;   /* a gateway or resolver on a directly connected subnet */
	uint8_t overruled; /* an entry blocks it all the same */
	/* The entry that met it first, or that overruled it. Lists count from 1; 0 means none. */
	uint32_t list;
	uint32_t line;
	uint32_t padding;
};

static inline struct span hole_span(const struct hole *hole)
{
	return (struct span){ hole->first, hole->last, hole->family };
}

static inline struct hole hole_of_span(const struct span *span, enum spare_reason reason)
{
	return (struct hole){ span->first, span->last, span->family, .reason = reason };
}

static inline bool hole_meets(const struct hole *hole, const struct span *entry)
{
	return hole->family == entry->family && hole->first <= entry->last &&
	       entry->first <= hole->last;
}

const char *spare_reason_name(enum spare_reason reason);

/* The lifelines and, unless `bogons`, the local-use blocks, in order of address. */
struct array holes_make(const struct array *lifelines, bool bogons);
bool holes_are_sound(const struct array *holes);

/* Whether the hole keeps `entry`, which overlaps it, from applying there. */
bool hole_spares(const struct hole *hole, const struct list *list, const struct span *entry);

typedef void (*piece_fn)(void *context, const struct span *piece);

/*
 * Calls `keep` with what is left of one entry of list number `index` around the holes, and notes
 * the entry in each hole that it meets.
 */
void holes_clip(struct array *holes, const struct snapshot *snapshot, size_t index,
		struct span entry, uint32_t line, piece_fn keep, void *context);

/* The lowest address from `from` on that lies in a hole, or the highest address. */
u128 holes_next(const struct array *holes, enum family family, u128 from);
