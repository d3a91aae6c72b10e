// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "monitor/recent.h"

#include <xxhash.h>

#include "base/memory.h"
#include "bloom.h"

/* At this load, a new key is taken for an old one about once in 20,000 times. */
#define MAX_KEYS (RECENT_WORDS / 2)
#define HASHES 6

struct recent *recent_new(int64_t period_ms)
{
	struct recent *recent = zalloc(sizeof(*recent));

	recent->period_ms = period_ms;
	arc4random_buf(&recent->seed, sizeof(recent->seed));
	return recent;
}

static void turn(struct recent *recent, int64_t now_ms)
{
	recent->newer ^= 1;
	memset(recent->words[recent->newer], 0, sizeof(recent->words[0]));
	if (now_ms - recent->turned_ms >= 2 * recent->period_ms)
		memset(recent->words, 0, sizeof(recent->words));
	recent->keys = 0;
	recent->turned_ms = now_ms;
}

bool recent_check(struct recent *recent, const void *key, size_t bytes, int64_t now_ms)
{
	struct hash hash = { .value = XXH3_64bits_withSeed(key, bytes, recent->seed) };
	size_t index = hash.value % RECENT_WORDS;

	if (recent->keys == MAX_KEYS || now_ms - recent->turned_ms >= recent->period_ms)
		turn(recent, now_ms);
	if (bloom_word_has(recent->words[0][index], hash, HASHES) ||
	    bloom_word_has(recent->words[1][index], hash, HASHES))
		return true;
	recent->words[recent->newer][index] |= bloom_mask(hash, HASHES);
	recent->keys++;
	return false;
}
