/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The Bloom formula, corrected for keeping each key's bits in one 64-bit word. */
#pragma once

#include "base/common.h"

double bloom_predicted_rate(uint64_t keys, uint64_t words, uint32_t hashes);

/* The fewest words whose predicted false-positive rate is at most `rate`. */
uint64_t bloom_words_for(uint64_t keys, uint32_t hashes, double rate);
