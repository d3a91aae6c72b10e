/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A set of bans: an array of struct ban, in the order of ban_compare(). */
#pragma once

#include "base/address.h"
#include "base/memory.h"

#define BAN_FOREVER INT64_MAX

/* Saved as it is. */
struct ban {
	u128 first;
	int64_t expiry_ms; /* Unix time */
	uint8_t family;
	uint8_t length;
	uint8_t padding[6];
};

static inline struct span ban_span(const struct ban *ban)
{
	return span_of_prefix(ban->family, ban->first, ban->length);
}

/* False if the span is a range that no CIDR gives. */
bool ban_of_span(const struct span *span, int64_t expiry_ms, struct ban *ban);
int ban_compare(const void *one, const void *other);
bool bans_are_sound(const struct array *bans);
void bans_sort(struct array *bans);

/* The bans that are in force at `now_ms`, with `changes` added or, if `lift` is set, removed. */
struct array bans_merge(const struct array *bans, const struct array *changes, bool lift,
			int64_t now_ms);

/* The narrowest ban in force that covers the span, or NULL. */
const struct ban *bans_find(const struct array *bans, const struct span *span, int64_t now_ms);
