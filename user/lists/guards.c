// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lists/guards.h"

#include "image/sparing.h"

#define SHRINK_MIN_ENTRIES 100
#define SHRINK_FACTOR 10
#define MAX_NEW_SHARE 0.05

#define ACCEPT "; --force accepts that"

/* How much some lists hold and cover. */
struct footprint {
	uint64_t entries;
	uint64_t whole_tlds;
	double public_shares[FAMILY_COUNT];
};

static double overlap(u128 first, u128 last, const struct span *span)
{
	first = MAX(first, span->first);
	last = MIN(last, span->last);
	return first <= last ? (double)(last - first) + 1 : 0;
}

/* IPv4 below the multicast block, less the local-use blocks; IPv6's global unicast block. */
static double public_addresses(u128 first, u128 last, enum family family, const struct array *holes)
{
	struct span space = family == IPV4 ? (struct span){ 0, 0xdfffffff, IPV4 } :
					     span_of_prefix(IPV6, (u128)0x2000 << 112, 3);
	double count = overlap(first, last, &space);

	array_for_each(hole, holes, const struct hole)
		if (hole_meets(hole, &(struct span){ first, last, family }))
			count -= overlap(MAX(first, hole->first), MIN(last, hole->last), &space);
	return count;
}

static double public_share(const struct list *list, enum family family)
{
	__cleanup_array struct array holes = holes_make(&(struct array){}, false);
	double covered = (double)hosts_count(&list->parts[PART_HOSTS4 + family], family);
	const struct range *widest = NULL;

	array_for_each(range, &list->parts[PART_RANGES4 + family], const struct range) {
		if (widest && range->last <= widest->last)
			continue;
		covered += public_addresses(widest ? MAX(range->first, widest->last + 1) :
						     range->first,
					    range->last, family, &holes);
		widest = range;
	}
	return covered / public_addresses(0, low_bits(family_bits(family)), family, &holes);
}

static void footprint_add(struct footprint *footprint, const struct list *list)
{
	footprint->entries += list_entries(list);
	footprint->whole_tlds += list->info.whole_tlds;
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		footprint->public_shares[family] += public_share(list, family);
}

static bool guard_footprint(const struct footprint *old, const struct footprint *new,
			    struct failure *failure)
{
	if (old->entries > SHRINK_MIN_ENTRIES && new->entries * SHRINK_FACTOR < old->entries)
		return failed(failure, "it %s, from %s entries to %s" ACCEPT,
			      new->entries ? "shrank by more than 90%" : "is now empty",
			      text_count(old->entries).text, text_count(new->entries).text);
	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		double before = old->public_shares[family], after = new->public_shares[family];

		if (after - before >= MAX_NEW_SHARE)
			return failed(
				failure,
				"it suddenly covers %.0f%% of the public %s space, up from %.0f%%" ACCEPT,
				100 * MIN(after, 1), family == IPV4 ? "IPv4" : "IPv6",
				100 * MIN(before, 1));
	}
	return old->whole_tlds || !new->whole_tlds ||
	       failed(failure, "it gained its first whole top-level domain" ACCEPT);
}

bool guard_lists(const struct snapshot *previous, const struct group *group,
		 const struct array *lists, struct failure *failure)
{
	struct footprint before[ACTION_PASS] = {}, after[ACTION_PASS] = {};

	if (!group_first(group, previous))
		return true;
	array_for_each(list, &previous->lists, const struct list)
		if (group_holds(group, list))
			footprint_add(&before[list->info.action], list);
	array_for_each(list, lists, const struct list)
		footprint_add(&after[list->info.action], list);
	for (enum action action = 0; action < ACTION_PASS; action++)
		if (!guard_footprint(&before[action], &after[action], failure))
			return false;
	return true;
}

bool guard_list(const struct snapshot *previous, const struct group *group, const struct list *list,
		struct failure *failure)
{
	const struct list *old = group_first(group, previous);
	struct array lists = array_borrow(list, sizeof(*list));
	bool was_empty = old && !list_understood(old);

	if (!guard_lists(previous, group, &lists, failure))
		return false;
	if (list->info.remote && !list_understood(list) && !was_empty)
		return failed(failure, "the download is empty" ACCEPT);
	return true;
}

bool guard_directory(const struct snapshot *previous, const struct group *group,
		     const struct array *paths, struct failure *failure)
{
	if (!paths->bytes && group_first(group, previous))
		return failed(failure, "it is now empty" ACCEPT);
	return true;
}
