// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/without.h"

#include "base/log.h"

enum thing {
	APPROXIMATE,
	BOGONS,
	SILENT,
	OUTBOUND,
	ALLOW_REPLIES,
	MARK,
	FLAG_LISTS,
	ALLOW_LISTS,
	SNAPSHOTS,
	THING_COUNT,
};

static const char *const words[THING_COUNT] = {
	[APPROXIMATE] = "approximate",
	[BOGONS] = "bogons",
	[SILENT] = "silent",
	[OUTBOUND] = "outbound",
	[ALLOW_REPLIES] = "allow-replies",
	[MARK] = "mark",
	[FLAG_LISTS] = "flag",
	[ALLOW_LISTS] = "allow",
	[SNAPSHOTS] = "snapshot",
};

static bool has(unsigned int set, enum thing thing)
{
	return set & 1U << thing;
}

/* A set of one thing, or the empty set. */
static unsigned int set_of(const char *word)
{
	for (enum thing thing = 0; thing < THING_COUNT; thing++)
		if (!strcmp(word + strspn(word, "-"), words[thing]))
			return 1U << thing;
	return 0;
}

bool without_knows(const char *word)
{
	return set_of(word);
}

int without_add(unsigned int *set, const char *word)
{
	unsigned int named = set_of(word);

	*set |= named;
	if (named)
		return 0;
	return fail(
		-EINVAL,
		"--without takes approximate, bogons, silent, outbound, allow-replies, mark, flag, allow or snapshot, not \"%s\"",
		word);
}

struct options without_options(unsigned int set, struct options remembered)
{
	if (has(set, APPROXIMATE))
		remembered.approximate = 0;
	if (has(set, MARK))
		remembered.mark = 0;
	remembered.bogons &= !has(set, BOGONS);
	remembered.silent &= !has(set, SILENT);
	remembered.outbound &= !has(set, OUTBOUND);
	remembered.allow_replies &= !has(set, ALLOW_REPLIES);
	return remembered;
}

static bool has_source(unsigned int set, const struct source *source)
{
	if (source->is_snapshot)
		return has(set, SNAPSHOTS);
	return source->action != ACTION_DROP &&
	       has(set, source->action == ACTION_FLAG ? FLAG_LISTS : ALLOW_LISTS);
}

struct array without_sources(unsigned int set, const struct array *remembered)
{
	struct array kept = {};

	array_for_each(source, remembered, const struct source)
		if (!has_source(set, source))
			*array_push(&kept, struct source) = *source;
	return kept;
}
