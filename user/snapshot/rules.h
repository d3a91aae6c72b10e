/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A list's name and URL entries. */
#pragma once

#include "snapshot/list.h"
#include "subject.h"

/* The values are part of the file format. */
enum rule_flags {
	/* What it covers. */
	RULE_SELF = 1 << 0,
	RULE_BELOW = 1 << 1,	 /* subdomains, or what is in a folder */
	RULE_URL = 1 << 2,	 /* the text has a path */
	RULE_IMPORTANT = 1 << 3, /* only an important exception lifts it */
	/* Which blocks of its own list an exception lifts. */
	RULE_LIFTS_ALL = 1 << 4,
	RULE_LIFTS_WIDER = 1 << 5, /* those that are no more specific, as in a DNS zone */
	RULE_LIFTS_LINE = 1 << 6,  /* the one on the same line */
	RULE_NARROWED = 1 << 7,	   /* a rule that has such exceptions */
	RULE_FROM_URL = 1 << 8,	   /* a host that was written as a URL with no path */
};

#define RULE_DOMAIN (RULE_SELF | RULE_BELOW)
#define RULE_EXCEPTION (RULE_LIFTS_ALL | RULE_LIFTS_WIDER | RULE_LIFTS_LINE)

/* Hashing reads whole words, so this many zero bytes follow the last rule's text. */
#define RULE_TEXT_SLACK 8

/* Only $denyallow rules, which cannot be merged, reach this. Each slows the names below it. */
#define MAX_RULES_A_TEXT 100

struct rule {
	uint32_t hash; /* of the text; rules are in order of it, then of length and text */
	uint32_t line;
	uint32_t offset;
	uint16_t length;
	uint16_t flags;
};

static inline uint64_t *rule_counter(struct list_info *info, unsigned int flags)
{
	if (flags & RULE_EXCEPTION)
		return &info->exceptions;
	return flags & (RULE_URL | RULE_FROM_URL) ? &info->urls : &info->names;
}

static inline const char *rule_text(const struct list *list, const struct rule *rule)
{
	return (const char *)list->parts[PART_RULE_TEXT].data + rule->offset;
}

/* The length of the text before any path. */
static inline size_t rule_host_length(const struct list *list, const struct rule *rule)
{
	const char *text = rule_text(list, rule);
	const char *slash = rule->flags & RULE_URL ? memchr(text, '/', rule->length) : NULL;

	return slash ? (size_t)(slash - text) : rule->length;
}

/* Stores a rule's canonical text and appends the rule to `rules`, usually one of the list's. */
void rules_push(struct list *list, struct array *rules, const char *text, size_t length,
		unsigned int flags, uint32_t line);

/*
 * Sorts the rules, and removes those that equal one in `cancelled`. If a text has more than
 * MAX_RULES_A_TEXT, it returns one of them and leaves the list unfit for use.
 */
const struct rule *rules_finish(struct list *list, struct array *cancelled);

/* Rules with one text, in the order that they were read. */
struct rule_run {
	const struct rule *first;
	size_t count;
};

/* Searches sorted `rules`, whose texts are in `list`. */
struct rule_run rules_find(const struct list *list, const struct array *rules, const void *text,
			   size_t length);

bool rules_share_text(const struct list *list, const struct rule *one, const struct rule *other);

bool rules_are_sound(const struct list *list);

void rule_to_subject(const struct list *list, const struct rule *rule, struct subject *subject);
