/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Overlapping ranges as a step function: each step's tag holds until the next step starts. */
#pragma once

#include "base/sort.h"
#include "image.h"

/* Before the first step, the tag is TAG_NONE. */
struct step {
	u128 first;
	uint64_t tag;
};

/* The union of an array of struct span, which it sorts. */
struct array steps_of_spans(struct array *spans, uint32_t tag);

/* Uses up `count` step functions and gives the one that has the strongest tag everywhere. */
struct array steps_merge(struct array *functions, size_t count);

/* Reads a step function at rising addresses. */
struct step_reader {
	const struct array *steps;
	size_t passed;
	uint32_t tag;
};

static inline uint32_t step_tag_at(struct step_reader *reader, u128 address)
{
	const struct step *steps = reader->steps->data;
	size_t count = array_count(reader->steps, struct step);

	while (reader->passed < count && steps[reader->passed].first <= address)
		reader->tag = steps[reader->passed++].tag;
	return reader->tag;
}
