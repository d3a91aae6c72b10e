/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#pragma once

#include <time.h>

#include "base/text.h"

#define MS_A_SECOND 1000
#define NS_A_MS 1000000

static inline int64_t clock_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * MS_A_SECOND + now.tv_nsec / NS_A_MS;
}

/* Such as 90, 90s, 10m or 1d12h; a bare number is seconds. False unless it is above zero. */
bool parse_duration(const char *text, int64_t *ms);

/* In its two largest units, rounded up to a second. */
struct short_text duration_text(int64_t ms);
