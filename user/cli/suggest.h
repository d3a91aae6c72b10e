/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Guessing which known word a mistyped one stands for. */
#pragma once

#include "base/text.h"

struct suggestion {
	const char *typed;
	const char *best; /* NULL while no candidate is close */
	size_t distance;
};

/* Of equally close candidates, the first stays. */
void suggestion_consider(struct suggestion *suggestion, const char *candidate);
