// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "snapshot/bans.h"

#include "base/sort.h"

bool ban_of_span(const struct span *span, int64_t expiry_ms, struct ban *ban)
{
	*ban = (struct ban){ span->first, expiry_ms, span->family,
			     .length = span_prefix_length(span) };
	return span_prefix_length(span) >= 0;
}

int ban_compare(const void *one, const void *other)
{
	const struct ban *left = one, *right = other;

	if (left->first != right->first)
		return left->first < right->first ? -1 : 1;
	return (left->family << 8 | left->length) - (right->family << 8 | right->length);
}

bool bans_are_sound(const struct array *bans)
{
	if (bans->bytes % sizeof(struct ban))
		return false;
	array_for_each(ban, bans, const struct ban)
		if (ban->family >= FAMILY_COUNT || ban->length > family_bits(ban->family) ||
		    (ban != bans->data && ban_compare(ban - 1, ban) >= 0))
			return false;
	return true;
}

void bans_sort(struct array *bans)
{
	sort_records(bans, RECORD_SHAPE(struct ban, first));
	for (struct ban *run = bans->data, *end = run; run != array_end(bans); run = end) {
		while (end != array_end(bans) && end->first == run->first)
			end++;
		if (end - run > 1)
			qsort(run, end - run, sizeof(*run), ban_compare);
	}
}

struct array bans_merge(const struct array *bans, const struct array *changes, bool lift,
			int64_t now_ms)
{
	size_t old_left = array_count(bans, struct ban),
	       changes_left = array_count(changes, struct ban);
	const struct ban *old = bans->data, *change = changes->data;
	struct array merged = {};

	array_reserve(&merged, bans->bytes + changes->bytes);
	while (old_left || changes_left) {
		struct ban ban = old_left && (!changes_left || ban_compare(old, change) <= 0) ?
					 *old :
					 *change;

		for (; old_left && !ban_compare(old, &ban); old_left--)
			old++;
		for (; changes_left && !ban_compare(change, &ban); changes_left--, change++)
			ban.expiry_ms = lift ? 0 : MAX(ban.expiry_ms, change->expiry_ms);
		if (ban.expiry_ms > now_ms)
			*array_push(&merged, struct ban) = ban;
	}
	return merged;
}

const struct ban *bans_find(const struct array *bans, const struct span *span, int64_t now_ms)
{
	for (int length = bans->bytes ? span_prefix_length(span) : -1; length >= 0; length--) {
		struct ban key = { span_of_prefix(span->family, span->first, length).first, 0,
				   span->family, .length = length };
		const struct ban *ban = bsearch(&key, bans->data, array_count(bans, struct ban),
						sizeof(key), ban_compare);

		if (ban && ban->expiry_ms > now_ms)
			return ban;
	}
	return NULL;
}
