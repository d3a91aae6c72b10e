// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lists/guards.h"

#include "image/sparing.h"

#define SHRINK_MIN_ENTRIES 100
#define SHRINK_FACTOR 10
#define MAX_NEW_SHARE 0.05

#define ACCEPT "; --force accepts that"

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
		if (hole->family == family && hole->first <= last && first <= hole->last)
			count -= overlap(MAX(first, hole->first), MIN(last, hole->last), &space);
	return count;
}

static double public_share(const struct list *list, enum family family)
{
	__cleanup_array struct array holes = holes_make(&(struct array){}, false);
	size_t hosts = list->parts[PART_HOSTS4 + family].bytes / host_shape(family).size;
	double covered = (double)hosts;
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

void footprint_add(struct footprint *footprint, const struct list *list)
{
	footprint->entries += list_entries(list);
	footprint->whole_tlds += list->info.whole_tlds;
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		footprint->public_shares[family] += public_share(list, family);
}

bool guard_update(const struct footprint *old, const struct footprint *new, struct failure *failure)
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
