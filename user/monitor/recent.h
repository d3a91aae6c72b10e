/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Whether a key has been seen lately: two Bloom filters, of which the older is cleared in turn. */
#pragma once

#include "base/common.h"

#define RECENT_WORDS 65536

struct recent {
	uint64_t words[2][RECENT_WORDS];
	uint64_t seed;
	int64_t period_ms;
	int64_t turned_ms;
	uint32_t keys; /* in the newer filter */
	uint32_t newer;
};

/* A key is forgotten one to two periods after it was noted, or sooner in a flood. To be freed. */
struct recent *recent_new(int64_t period_ms);

/* Notes the key if it is new, and says whether it was there. */
bool recent_check(struct recent *recent, const void *key, size_t bytes, int64_t now_ms);
