// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/steps.h"

static void steps_push(struct array *steps, u128 first, uint32_t tag)
{
	*array_push(steps, struct step) = (struct step){ first, tag };
}

struct array steps_of_spans(struct array *spans, uint32_t tag)
{
	struct array steps = {};

	sort_records(spans, RECORD_SHAPE(struct span, first));
	for (const struct span *span = spans->data, *end = array_end(spans); span != end;) {
		u128 last = span->last, highest = low_bits(family_bits(span->family));

		steps_push(&steps, span->first, tag);
		for (; span != end && (span->first <= last || span->first - 1 == last); span++)
			last = MAX(last, span->last);
		if (last != highest)
			steps_push(&steps, last + 1, TAG_NONE);
	}
	return steps;
}

static struct array merge_two(const struct array *left, const struct array *right)
{
	const struct step *one = left->data, *other = right->data;
	size_t ones = array_count(left, struct step), others = array_count(right, struct step);
	uint32_t one_tag = TAG_NONE, other_tag = TAG_NONE, tag = TAG_NONE;
	struct array merged = {};

	array_reserve(&merged, left->bytes + right->bytes);
	while (ones || others) {
		u128 first =
			ones && (!others || one->first < other->first) ? one->first : other->first;

		for (; ones && one->first == first; ones--)
			one_tag = one++->tag;
		for (; others && other->first == first; others--)
			other_tag = other++->tag;
		if (tag != tag_stronger(one_tag, other_tag)) {
			tag = tag_stronger(one_tag, other_tag);
			steps_push(&merged, first, tag);
		}
	}
	return merged;
}

struct array steps_merge(struct array *functions, size_t count)
{
	for (size_t gap = 1; gap < count; gap *= 2) {
		for (size_t at = 0; at + gap < count; at += 2 * gap) {
			struct array merged = merge_two(&functions[at], &functions[at + gap]);

			array_free(&functions[at]);
			array_free(&functions[at + gap]);
			functions[at] = merged;
		}
	}
	return count ? functions[0] : (struct array){};
}
