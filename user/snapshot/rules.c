// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "snapshot/rules.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define RULE_SHAPE RECORD_SHAPE(struct rule, hash)

void rules_push(struct list *list, struct array *rules, const char *text, size_t length,
		unsigned int flags, uint32_t line)
{
	struct array *texts = &list->parts[PART_RULE_TEXT];

	*array_push(rules, struct rule) = (struct rule){ (uint32_t)XXH3_64bits(text, length), line,
							 texts->bytes, length, flags };
	array_append(texts, text, length);
}

/* Checked at each use, because a summary of the state does not validate its entries. */
static bool rule_fits(const struct list *list, const struct rule *rule)
{
	return rule->length && rule->length <= SUBJECT_MAX_BYTES &&
	       (size_t)rule->offset + rule->length + RULE_TEXT_SLACK <=
		       list->parts[PART_RULE_TEXT].bytes;
}

/* What rules are ordered by. Texts can be made to share a hash, so the text breaks ties. */
struct rule_key {
	uint32_t hash;
	size_t length;
	const void *text;
};

static struct rule_key key_of(const struct list *list, const struct rule *rule)
{
	return (struct rule_key){ rule->hash, rule->length, rule_text(list, rule) };
}

static int compare(const struct list *list, const struct rule *rule, struct rule_key key)
{
	if (rule->hash != key.hash)
		return rule->hash < key.hash ? -1 : 1;
	if (rule->length != key.length)
		return rule->length < key.length ? -1 : 1;
	return rule_fits(list, rule) ? memcmp(rule_text(list, rule), key.text, key.length) : -1;
}

bool rules_share_text(const struct list *list, const struct rule *one, const struct rule *other)
{
	return !compare(list, one, key_of(list, other));
}

static int by_key_then_arrival(const void *one, const void *other, void *list)
{
	const struct rule *left = one, *right = other;

	return compare(list, left, key_of(list, right)) ?:
		       (left->offset > right->offset) - (left->offset < right->offset);
}

static void sort_rules(struct list *list, struct array *array)
{
	size_t count = array_count(array, struct rule);
	struct rule *rules;

	sort_records(array, RULE_SHAPE);
	rules = array->data;
	for (size_t start = 0, end = 1; start < count; start = end++) {
		bool is_mixed = false;

		for (; end < count && rules[end].hash == rules[start].hash; end++)
			is_mixed = is_mixed || !rules_share_text(list, &rules[start], &rules[end]);
		if (is_mixed)
			qsort_r(rules + start, end - start, sizeof(*rules), by_key_then_arrival,
				list);
	}
}

/* Goes through the rules that have one text, from the last line to the first. */
struct finder {
	const struct list *list;
	const struct rule *rules;
	struct rule_key key;
	size_t left;
};

static struct finder finder_start(const struct list *list, const struct array *rules,
				  const void *text, size_t length)
{
	uint32_t hash = rules->bytes ? (uint32_t)XXH3_64bits(text, length) : 0;
	struct finder finder = { list, rules->data, { hash, length, text }, 0 };

	for (size_t end = array_count(rules, struct rule); finder.left < end;) {
		size_t middle = finder.left + (end - finder.left) / 2;

		if (compare(list, &finder.rules[middle], finder.key) <= 0)
			finder.left = middle + 1;
		else
			end = middle;
	}
	return finder;
}

static const struct rule *finder_next(struct finder *finder)
{
	if (!finder->left || compare(finder->list, &finder->rules[finder->left - 1], finder->key))
		return NULL;
	return &finder->rules[--finder->left];
}

static bool finds_flags(struct finder finder, unsigned int flags)
{
	for (const struct rule *rule; (rule = finder_next(&finder));)
		if (rule->flags == flags)
			return true;
	return false;
}

static bool is_among(const struct list *list, const struct array *rules, const struct rule *rule)
{
	return finds_flags(finder_start(list, rules, rule_text(list, rule), rule->length),
			   rule->flags);
}

/* `kept` is in order, and ends with any rules that have the same text. */
static bool was_kept(const struct list *list, const struct array *kept, const struct rule *rule)
{
	struct finder finder = { list, kept->data, key_of(list, rule),
				 array_count(kept, struct rule) };

	return finds_flags(finder, rule->flags);
}

/*
 * Repeats would make every search for their text linear. One is enough, unless its line matters to
 * an exception on that line.
 */
static bool is_repeat(const struct list *list, const struct array *kept, const struct rule *rule)
{
	return !(rule->flags & (RULE_NARROWED | RULE_LIFTS_LINE)) && was_kept(list, kept, rule);
}

/* Whether the sorted `rules[at]` is one too many for its text. */
static bool is_crowding(const struct list *list, const struct rule *rules, size_t at)
{
	return at >= MAX_RULES_A_TEXT &&
	       rules_share_text(list, &rules[at - MAX_RULES_A_TEXT], &rules[at]);
}

/* Returns the first rule that is one too many for its text, if there is one. */
static const struct rule *finish_part(struct list *list, enum list_part part,
				      const struct array *cancelled)
{
	struct array *rules = &list->parts[part], kept;

	sort_rules(list, rules);
	kept = (struct array){ .data = rules->data, .capacity = rules->capacity };
	array_for_each(rule, rules, const struct rule) {
		if (cancelled->bytes && is_among(list, cancelled, rule)) {
			--*rule_counter(&list->info, rule->flags);
		} else if (!is_repeat(list, &kept, rule)) {
			*array_push(&kept, struct rule) = *rule;
			if (is_crowding(list, kept.data, array_count(&kept, struct rule) - 1))
				return rule;
		}
	}
	*rules = kept;
	return NULL;
}

static void drop_repeats(struct list *list, struct array *cancelled)
{
	struct array kept = { .data = cancelled->data, .capacity = cancelled->capacity };

	array_for_each(rule, cancelled, const struct rule)
		if (!was_kept(list, &kept, rule))
			*array_push(&kept, struct rule) = *rule;
	*cancelled = kept;
}

const struct rule *rules_finish(struct list *list, struct array *cancelled)
{
	if (!list->parts[PART_RULE_TEXT].bytes)
		return NULL;
	memset(array_extend(&list->parts[PART_RULE_TEXT], RULE_TEXT_SLACK), 0, RULE_TEXT_SLACK);
	sort_rules(list, cancelled);
	drop_repeats(list, cancelled);
	return finish_part(list, PART_RULES, cancelled) ?:
		       finish_part(list, PART_EXCEPTIONS, cancelled);
}

static size_t host_length(const struct list *list, const struct rule *rule)
{
	const char *text = rule_text(list, rule);
	const char *slash = rule->flags & RULE_URL ? memchr(text, '/', rule->length) : NULL;

	return slash ? (size_t)(slash - text) : rule->length;
}

static bool part_is_sound(const struct list *list, enum list_part part)
{
	const struct rule *rules = list->parts[part].data;

	if (!records_are_sorted(&list->parts[part], RULE_SHAPE))
		return false;
	for (size_t at = 0; at < array_count(&list->parts[part], struct rule); at++) {
		const struct rule *rule = &rules[at];

		if (!rule_fits(list, rule) || host_length(list, rule) > NAME_MAX_BYTES ||
		    !(rule->flags & RULE_EXCEPTION) != (part == PART_RULES) ||
		    (at && compare(list, rule - 1, key_of(list, rule)) > 0) ||
		    is_crowding(list, rules, at))
			return false;
	}
	return true;
}

bool rules_are_sound(const struct list *list)
{
	const struct list_info *info = &list->info;

	return part_is_sound(list, PART_RULES) && part_is_sound(list, PART_EXCEPTIONS) &&
	       MAX(MAX(info->names, info->urls), info->exceptions) <= MAX_ENTRIES &&
	       array_count(&list->parts[PART_RULES], struct rule) <= info->names + info->urls &&
	       array_count(&list->parts[PART_EXCEPTIONS], struct rule) <= info->exceptions;
}

/* A rule that covers the subject, and how specific its key is. */
struct hit {
	const struct rule *rule;
	uint32_t rank;
};

static struct array hits_in(const struct list *list, enum list_part part,
			    const struct subject *subject, bool below)
{
	struct array hits = {};
	struct walk walk;

	walk_start(&walk, subject);
	for (uint32_t rank = 0; list->parts[part].bytes && walk_next(&walk, subject); rank++) {
		struct finder finder =
			finder_start(list, &list->parts[part], subject->text + walk.start,
				     walk.end - walk.start);
		bool is_above =
			walk_is_above(&walk, subject) || (below && walk.end == subject->end);

		for (const struct rule *rule; (rule = finder_next(&finder));)
			if (rule->flags & (is_above ? RULE_BELOW : RULE_SELF))
				*array_push(&hits, struct hit) = (struct hit){ rule, rank };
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

	for (walk_start(&walk, subject); walk_next(&walk, subject);) {
		struct finder finder =
			finder_start(list, &list->parts[PART_EXCEPTIONS],
				     subject->text + walk.start, walk.end - walk.start);

		if (finder_next(&finder))
			return true;
	}
	return false;
}

void rule_to_subject(const struct list *list, const struct rule *rule, struct subject *subject)
{
	size_t host = host_length(list, rule);

	memcpy(subject->text, rule_text(list, rule), host);
	subject_set_host(subject, host);
	if (host == rule->length)
		return;
	subject_start_path(subject);
	for (size_t at = host + 1; at < rule->length; at++)
		subject_push(subject, (uint8_t)rule_text(list, rule)[at]);
	subject_end_path(subject);
}
