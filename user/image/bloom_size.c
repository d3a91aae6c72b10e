// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/bloom_size.h"

#include <math.h>

#include "bloom.h"

#define PREFILTER_RATE 0.01
#define PREFILTER_WORST_RATE 0.06
#define PREFILTER_CACHED_WORDS (1 << 19)

/* A real filter scatters around its prediction, and the more so the fewer words it has. */
#define RATE_MARGIN 0.85
#define MIN_PROMISED_WORDS 16384

/* A filter with fewer keys or words scatters too much to judge. */
#define MIN_JUDGED 1000
#define LUMPY_FACTOR 1.02
#define LUMPY_DEVIATIONS 4

#define WORD_BITS 64
#define MAX_KEYS_A_WORD 128

/* `chance[n]` is the probability that a word has n bits set. Sets one more, chosen at random. */
static void set_random_bit(double chance[WORD_BITS + 1])
{
	for (int set = WORD_BITS; set > 0; set--)
		chance[set] =
			(chance[set] * set + chance[set - 1] * (WORD_BITS - set + 1)) / WORD_BITS;
	chance[0] = 0;
}

/*
 * The classic formula treats all words as equally full. Here the keys in a word follow a Poisson
 * distribution, and the crowded words give most of the false positives.
 */
static double predict(uint64_t keys, uint64_t words, uint32_t hashes)
{
	double mean = words ? (double)keys / (double)words : 0, share = exp(-mean), rate = 0;
	double chance[WORD_BITS + 1] = { 1 }, all_hit[WORD_BITS + 1];

	for (int set = 0; set <= WORD_BITS; set++)
		all_hit[set] = pow((double)set / WORD_BITS, hashes);
	for (int in_word = 1; in_word <= MAX_KEYS_A_WORD && (in_word < mean || share > 1e-15);
	     in_word++) {
		share *= mean / in_word;
		for (uint32_t nth = 0; nth < hashes; nth++)
			set_random_bit(chance);
		for (int set = 1; set <= WORD_BITS; set++)
			rate += share * chance[set] * all_hit[set];
	}
	return rate;
}

static uint64_t words_for(uint64_t keys, uint32_t hashes, double rate)
{
	uint64_t too_few = keys / WORD_BITS, enough = too_few + 1;

	for (; predict(keys, enough, hashes) > rate; enough *= 2)
		too_few = enough;
	while (enough - too_few > 1) {
		uint64_t middle = too_few + (enough - too_few) / 2;

		if (predict(keys, middle, hashes) > rate)
			too_few = middle;
		else
			enough = middle;
	}
	return enough;
}

double bloom_predicted_rate(const struct bloom_size *size)
{
	return predict(size->keys, size->words, MIN(size->hashes, BLOOM_MAX_HASHES));
}

bool bloom_is_lumpy(const struct bloom_size *size, const uint64_t *words)
{
	uint64_t with_set[WORD_BITS + 1] = {};
	double mean = 0, mean_square = 0;

	if (size->keys < MIN_JUDGED || size->words < MIN_JUDGED)
		return false;
	for (uint64_t at = 0; at < size->words; at++)
		with_set[__builtin_popcountll(words[at])]++;
	for (int set = 1; set <= WORD_BITS; set++) {
		double rate = pow((double)set / WORD_BITS, (double)size->hashes);
		double share = (double)with_set[set] / (double)size->words;

		mean += share * rate;
		mean_square += share * rate * rate;
	}
	return mean - LUMPY_DEVIATIONS * sqrt((mean_square - mean * mean) / (double)size->words) >
	       LUMPY_FACTOR * bloom_predicted_rate(size);
}

/*
 * A false positive costs only an exact lookup, while a filter that falls out of cache slows every
 * packet. So past 4 MiB the filter gives up accuracy before it grows.
 */
struct bloom_size bloom_size_prefilter(uint64_t keys)
{
	uint64_t words = words_for(keys, BLOOM_HASHES, PREFILTER_RATE);

	if (words > PREFILTER_CACHED_WORDS) {
		words = words_for(keys, BLOOM_HASHES, PREFILTER_WORST_RATE);
		words = MAX(words, PREFILTER_CACHED_WORDS);
	}
	return (struct bloom_size){ keys, words, BLOOM_HASHES };
}

struct bloom_size bloom_size_at_most(uint64_t keys, double rate)
{
	struct bloom_size best = { .words = UINT64_MAX };

	/* Each hash takes time on every packet, so it has to earn its place. */
	for (uint32_t hashes = 2; hashes <= BLOOM_MAX_HASHES; hashes++) {
		uint64_t words = words_for(keys, hashes, rate * RATE_MARGIN);

		words = MAX(words, MIN_PROMISED_WORDS);
		if (words + words / 32 < best.words)
			best = (struct bloom_size){ keys, words, hashes };
	}
	return best;
}
