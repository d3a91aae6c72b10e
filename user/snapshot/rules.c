// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "snapshot/rules.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define RULE_SHAPE RECORD_SHAPE(struct rule, hash)

/* The line of such a rule ties it to others, so an equal rule on another line is no repeat. */
#define TIED_TO_LINE (RULE_NARROWED | RULE_LIFTS_LINE)

static uint32_t hash_text(const void *text, size_t length)
{
	return (uint32_t)XXH3_64bits(text, length);
}

void rules_push(struct list *list, struct array *rules, const char *text, size_t length,
		unsigned int flags, uint32_t line)
{
	struct array *texts = &list->parts[PART_RULE_TEXT];

	*array_push(rules, struct rule) =
		(struct rule){ hash_text(text, length), line, texts->bytes, length, flags };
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
	const struct list *list; /* holds the texts of the rules that it is compared with */
	uint32_t hash;
	size_t length;
	const void *text;
};

static struct rule_key key_of(const struct list *list, const struct rule *rule)
{
	return (struct rule_key){ list, rule->hash, rule->length, rule_text(list, rule) };
}

static inline int compare(struct rule_key key, const struct rule *rule)
{
	if (key.hash != rule->hash)
		return key.hash < rule->hash ? -1 : 1;
	if (key.length != rule->length)
		return key.length < rule->length ? -1 : 1;
	return rule_fits(key.list, rule) ? memcmp(key.text, rule_text(key.list, rule), key.length) :
					   1;
}

bool rules_share_text(const struct list *list, const struct rule *one, const struct rule *other)
{
	return !compare(key_of(list, other), one);
}

static int by_key_then_arrival(const void *one, const void *other, void *list)
{
	const struct rule *left = one, *right = other;
	int order = compare(key_of(list, left), right);

	return order ?: (left->offset > right->offset) - (left->offset < right->offset);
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

static inline int by_key(const void *key, const void *rule)
{
	return compare(*(const struct rule_key *)key, rule);
}

struct rule_run rules_find(const struct list *list, const struct array *rules, const void *text,
			   size_t length)
{
	const struct rule *start = rules->data, *end = array_end(rules), *found;
	struct rule_key key = { list, 0, length, text };
	struct rule_run run;

	if (!rules->bytes)
		return (struct rule_run){};
	key.hash = hash_text(text, length);
	found = bsearch(&key, start, array_count(rules, struct rule), sizeof(*start), by_key);
	if (!found)
		return (struct rule_run){};
	run = (struct rule_run){ found, 1 };
	for (; run.first > start && !compare(key, run.first - 1); run.first--)
		run.count++;
	while (run.first + run.count < end && !compare(key, run.first + run.count))
		run.count++;
	return run;
}

static bool is_among(const struct list *list, const struct array *rules, const struct rule *rule)
{
	struct rule_run run = rules_find(list, rules, rule_text(list, rule), rule->length);

	for (size_t at = 0; at < run.count; at++)
		if (run.first[at].flags == rule->flags)
			return true;
	return false;
}

/* `kept` is in order, and ends with any rules that have the same text. */
static bool was_kept(const struct list *list, const struct array *kept, const struct rule *rule)
{
	const struct rule *rules = kept->data;

	for (size_t at = array_count(kept, struct rule);
	     at && !compare(key_of(list, rule), &rules[at - 1]); at--)
		if (rules[at - 1].flags == rule->flags)
			return true;
	return false;
}

/* Whether the sorted `rules[at]` is one too many for its text. */
static bool is_crowding(const struct list *list, const struct rule *rules, size_t at)
{
	return at >= MAX_RULES_A_TEXT &&
	       rules_share_text(list, &rules[at - MAX_RULES_A_TEXT], &rules[at]);
}

/*
 * Sorts `rules` and removes the `cancelled` ones. Repeats would slow every search for their text,
 * so they go too, unless they have one of `repeatable_flags`. Returns the first rule that is one
 * too many for its text, if there is one.
 */
static const struct rule *sort_and_sift(struct list *list, struct array *rules,
					const struct array *cancelled,
					unsigned int repeatable_flags)
{
	struct array kept;

	sort_rules(list, rules);
	kept = (struct array){ .data = rules->data, .capacity = rules->capacity };
	array_for_each(rule, rules, const struct rule) {
		if (cancelled->bytes && is_among(list, cancelled, rule)) {
			--*rule_counter(&list->info, rule->flags);
		} else if (rule->flags & repeatable_flags || !was_kept(list, &kept, rule)) {
			*array_push(&kept, struct rule) = *rule;
			if (is_crowding(list, kept.data, array_count(&kept, struct rule) - 1))
				return rule;
		}
	}
	*rules = kept;
	return NULL;
}

const struct rule *rules_finish(struct list *list, struct array *cancelled)
{
	const struct rule *excess;

	if (!list->parts[PART_RULE_TEXT].bytes)
		return NULL;
	memset(array_extend(&list->parts[PART_RULE_TEXT], RULE_TEXT_SLACK), 0, RULE_TEXT_SLACK);
	excess = sort_and_sift(list, cancelled, &(struct array){}, 0);
	for (int part = PART_RULES; part <= PART_EXCEPTIONS && !excess; part++)
		excess = sort_and_sift(list, &list->parts[part], cancelled, TIED_TO_LINE);
	return excess;
}

static bool part_is_sound(const struct list *list, enum list_part part)
{
	const struct rule *rules = list->parts[part].data;

	if (!records_are_sorted(&list->parts[part], RULE_SHAPE))
		return false;
	for (size_t at = 0; at < array_count(&list->parts[part], struct rule); at++) {
		const struct rule *rule = &rules[at];

		if (!rule_fits(list, rule) || rule_host_length(list, rule) > NAME_MAX_BYTES ||
		    !(rule->flags & RULE_EXCEPTION) != (part == PART_RULES) ||
		    (at && compare(key_of(list, rule), rule - 1) < 0) ||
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

void rule_to_subject(const struct list *list, const struct rule *rule, struct subject *subject)
{
	size_t host = rule_host_length(list, rule);

	memcpy(subject->text, rule_text(list, rule), host);
	subject_set_host(subject, host);
	if (host == rule->length)
		return;
	subject_start_path(subject);
	for (size_t at = host + 1; at < rule->length; at++)
		subject_push(subject, (uint8_t)rule_text(list, rule)[at]);
	subject_end_path(subject);
}
