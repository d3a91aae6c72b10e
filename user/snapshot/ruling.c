// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "snapshot/ruling.h"

static struct rule_run find_key(const struct list *list, enum list_part part,
				const struct subject *subject, const struct walk *walk)
{
	return rules_find(list, &list->parts[part], subject->text + walk->start,
			  walk->end - walk->start);
}

/* A rule that covers the subject, and how specific its key is. */
struct hit {
	const struct rule *rule;
	uint32_t rank;
};

/* From the widest key to the most specific, and for each from its last line to its first. */
static struct array hits_in(const struct list *list, enum list_part part,
			    const struct subject *subject, bool below)
{
	struct array hits = {};
	struct walk walk;

	walk_start(&walk, subject);
	for (uint32_t rank = 0; list->parts[part].bytes && walk_next(&walk, subject); rank++) {
		struct rule_run run = find_key(list, part, subject, &walk);
		bool is_above =
			walk_is_above(&walk, subject) || (below && walk.end == subject->end);

		for (size_t at = run.count; at--;)
			if (run.first[at].flags & (is_above ? RULE_BELOW : RULE_SELF))
				*array_push(&hits, struct hit) =
					(struct hit){ &run.first[at], rank };
	}
	return hits;
}

static int by_line(const void *one, const void *other)
{
	uint32_t left = ((const struct hit *)one)->rule->line,
		 right = ((const struct hit *)other)->rule->line;

	return (left > right) - (left < right);
}

/* The exceptions that cover a subject. */
struct lifters {
	struct array of_lines; /* in order of line */
	struct array others;   /* without those that are themselves narrowed away */
};

static const struct rule *narrowing_of(const struct hit *hit, const struct lifters *lifters)
{
	size_t count = array_count(&lifters->of_lines, struct hit);
	const struct hit *found =
		count ? bsearch(hit, lifters->of_lines.data, count, sizeof(*hit), by_line) : NULL;

	return found ? found->rule : NULL;
}

static struct lifters lifters_find(const struct list *list, const struct subject *subject,
				   bool below)
{
	__cleanup_array struct array hits = hits_in(list, PART_EXCEPTIONS, subject, below);
	struct lifters lifters = {};

	array_for_each(hit, &hits, const struct hit)
		if (hit->rule->flags & RULE_LIFTS_LINE)
			*array_push(&lifters.of_lines, struct hit) = *hit;
	if (lifters.of_lines.bytes)
		qsort(lifters.of_lines.data, array_count(&lifters.of_lines, struct hit),
		      sizeof(struct hit), by_line);
	array_for_each(hit, &hits, const struct hit)
		if (!(hit->rule->flags & RULE_LIFTS_LINE) &&
		    !(hit->rule->flags & RULE_NARROWED && narrowing_of(hit, &lifters)))
			*array_push(&lifters.others, struct hit) = *hit;
	return lifters;
}

static void lifters_free(struct lifters *lifters)
{
	array_free(&lifters->of_lines);
	array_free(&lifters->others);
}

static const struct rule *lifter_of(const struct hit *block, const struct lifters *lifters)
{
	array_for_each(hit, &lifters->others, const struct hit) {
		unsigned int flags = hit->rule->flags;

		if ((flags & RULE_IMPORTANT || !(block->rule->flags & RULE_IMPORTANT)) &&
		    (flags & RULE_LIFTS_ALL || hit->rank >= block->rank))
			return hit->rule;
	}
	return narrowing_of(block, lifters);
}

struct ruling rules_judge(const struct list *list, const struct subject *subject, bool below)
{
	__cleanup_array struct array blocks = hits_in(list, PART_RULES, subject, below);
	__cleanup(lifters_free) struct lifters lifters = lifters_find(list, subject, below);
	struct ruling ruling = {};

	for (size_t left = array_count(&blocks, struct hit); left && !ruling.block; left--) {
		const struct hit *hit = (const struct hit *)blocks.data + left - 1;
		const struct rule *lifter = lifter_of(hit, &lifters);

		ruling.exception = lifter ?: ruling.exception;
		ruling.block = lifter ? NULL : hit->rule;
	}
	return ruling;
}

bool rules_contest(const struct list *list, const struct subject *subject)
{
	struct walk walk;

	for (walk_start(&walk, subject); walk_next(&walk, subject);)
		if (find_key(list, PART_EXCEPTIONS, subject, &walk).count)
			return true;
	return false;
}
