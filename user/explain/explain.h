/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The verdict on an address, name or URL, from the lookups that packets meet, and its cause. */
#pragma once

#include "explain/query.h"
#include "image/flatten.h"
#include "snapshot/bans.h"
#include "snapshot/ruling.h"

struct judge {
	const struct image *image;
	const struct snapshot *snapshot;
	const struct array *holes;
	struct tag_order order;
	const struct array *bans; /* may be NULL */
	int64_t now_ms;
};

enum verdict {
	VERDICT_ALLOW = ACTION_ALLOW,
	VERDICT_DROP = ACTION_DROP,
	VERDICT_FLAG = ACTION_FLAG,
	VERDICT_PASS = ACTION_PASS,
	VERDICT_SPARED,
	VERDICT_INVALID,
};

/* One entry of one list. No list means no entry. */
struct citation {
	const struct list *list;
	const struct rule *rule; /* NULL for an address entry */
	struct span span;
	uint32_t line;
};

struct answer {
	enum verdict verdict;
	struct citation cause;
	const struct ban *ban;	 /* what dropped it, if no list did */
	const struct hole *hole; /* what spared it */
};

const char *verdict_name(enum verdict verdict);

struct answer explain_address(const struct judge *judge, const struct span *address);
struct answer explain(const struct judge *judge, const struct query *query);

/* The drop or flag entry that would apply without any allow list or exception. */
struct citation explain_overridden(const struct judge *judge, const struct query *query);

/* The entry as a list would write it. To be freed. */
char *citation_entry(const struct citation *citation);
