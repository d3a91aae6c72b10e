// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/bloom_size.h"

#include <math.h>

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
double bloom_predicted_rate(uint64_t keys, uint64_t words, uint32_t hashes)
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

uint64_t bloom_words_for(uint64_t keys, uint32_t hashes, double rate)
{
	uint64_t too_few = keys / WORD_BITS, enough = too_few + 1;

	for (; bloom_predicted_rate(keys, enough, hashes) > rate; enough *= 2)
		too_few = enough;
	while (enough - too_few > 1) {
		uint64_t middle = too_few + (enough - too_few) / 2;

		if (bloom_predicted_rate(keys, middle, hashes) > rate)
			too_few = middle;
		else
			enough = middle;
	}
	return enough;
}
