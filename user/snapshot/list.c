// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "snapshot/list.h"

#define RANGE_SHAPE RECORD_SHAPE(struct range, first)
#define SPAN_SHAPE RECORD_SHAPE(struct span, first)

const char *action_name(enum action action)
{
	static const char *const names[] = {
		[ACTION_ALLOW] = "allow",
		[ACTION_DROP] = "drop",
		[ACTION_FLAG] = "flag",
		[ACTION_PASS] = "pass",
	};

	return names[MIN(action, ACTION_PASS)];
}

void list_set_text(struct list *list, enum list_part part, const char *text)
{
	array_free(&list->parts[part]);
	if (text && *text)
		array_append(&list->parts[part], text, strlen(text) + 1);
}

void hosts_sort_unique(struct array *hosts, enum family family)
{
	struct record_shape shape = host_shape(family);
	struct array kept = { .data = hosts->data, .capacity = hosts->capacity };

	sort_records_unstably(hosts, shape);
	for (const char *host = hosts->data; host != array_end(hosts);) {
		u128 address = record_key(host, shape);
		uint32_t line = UINT32_MAX;

		for (; host != array_end(hosts) && record_key(host, shape) == address;
		     host += shape.size)
			line = MIN(line, host_line(host, family));
		hosts_push(&kept, family, address, line);
	}
	*hosts = kept;
}

static void link_outer_ranges(struct array *array)
{
	struct range *ranges = array->data;
	uint32_t kept = 0;

	array_for_each(range, array, struct range) {
		uint32_t outer = kept ? kept - 1 : NO_OUTER;

		if (kept && ranges[outer].first == range->first &&
		    ranges[outer].last == range->last)
			continue;
		while (outer != NO_OUTER && ranges[outer].last <= range->last)
			outer = ranges[outer].outer;
		range->outer = outer;
		ranges[kept++] = *range;
	}
	array->bytes = kept * sizeof(*ranges);
}

static void add_piece(struct list *list, enum family family, u128 first, u128 last, uint32_t line)
{
	list_add_span(list, &(struct span){ first, last, family }, line);
}

/* Adds back what the exceptions that lie inside one entry leave of it. */
static void add_around(struct list *list, const struct span *entry, uint32_t line,
		       const struct array *exceptions)
{
	const struct span *spans = exceptions->data;
	size_t count = array_count(exceptions, struct span);
	size_t at = entry->first ? records_up_to(exceptions, SPAN_SHAPE, entry->first - 1) : 0;
	u128 next = entry->first;

	for (; at < count && spans[at].first <= entry->last; at++) {
		if (!span_covers(entry, &spans[at]) || spans[at].last < next)
			continue;
		if (spans[at].first > next)
			add_piece(list, entry->family, next, spans[at].first - 1, line);
		if (spans[at].last == entry->last)
			return;
		next = spans[at].last + 1;
	}
	add_piece(list, entry->family, next, entry->last, line);
}

static void cut_exceptions(struct list *list, struct array *exceptions)
{
	struct list whole = *list;

	sort_records(exceptions, SPAN_SHAPE);
	list->info.addresses = 0;
	for (int part = PART_HOSTS4; part <= PART_RANGES6; part++)
		list->parts[part] = (struct array){};
	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		struct array *hosts = &whole.parts[PART_HOSTS4 + family];
		struct record_shape shape = host_shape(family);

		for (const char *host = hosts->data; host != array_end(hosts); host += shape.size) {
			u128 address = record_key(host, shape);

			add_around(list, &(struct span){ address, address, family },
				   host_line(host, family), exceptions);
		}
		/* Wide entries multiply around many exceptions; the caller refuses that. */
		array_for_each(range, &whole.parts[PART_RANGES4 + family], const struct range)
			if (list->info.addresses <= MAX_ENTRIES)
				add_around(list,
					   &(struct span){ range->first, range->last, family },
					   range->line, exceptions);
		array_free(hosts);
		array_free(&whole.parts[PART_RANGES4 + family]);
	}
}

void list_finish_addresses(struct list *list, struct array *exceptions)
{
	if (exceptions->bytes)
		cut_exceptions(list, exceptions);
	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		hosts_sort_unique(&list->parts[PART_HOSTS4 + family], family);
		sort_records(&list->parts[PART_RANGES4 + family], RANGE_SHAPE);
		link_outer_ranges(&list->parts[PART_RANGES4 + family]);
	}
}

bool list_same_entries(const struct list *one, const struct list *other)
{
	for (int part = PART_HOSTS4; part < PART_COUNT; part++)
		if (!array_equal(&one->parts[part], &other->parts[part]))
			return false;
	return true;
}

uint32_t list_find_address(const struct list *list, const struct span *address, struct span *entry)
{
	const struct array *hosts = &list->parts[PART_HOSTS4 + address->family];
	const struct array *ranges = &list->parts[PART_RANGES4 + address->family];
	struct record_shape shape = host_shape(address->family);
	size_t count = records_up_to(hosts, shape, address->first);
	const char *host = count ? (const char *)hosts->data + (count - 1) * shape.size : NULL;

	*entry = *address;
	if (host && record_key(host, shape) == address->first)
		return host_line(host, address->family);
	count = records_up_to(ranges, RANGE_SHAPE, address->first);
	while (count) {
		const struct range *range = (const struct range *)ranges->data + count - 1;

		if (range->last >= address->first) {
			*entry = range_span(range, address->family);
			return range->line;
		}
		count = range->outer < count - 1 ? range->outer + 1 : 0;
	}
	return 0;
}

static bool ranges_are_sound(const struct array *ranges, enum family family)
{
	uint32_t index = 0;

	if (!records_are_sorted(ranges, RANGE_SHAPE))
		return false;
	array_for_each(range, ranges, const struct range) {
		if (range->first >= range->last || range->last > low_bits(family_bits(family)) ||
		    (range->outer != NO_OUTER && range->outer >= index))
			return false;
		index++;
	}
	return true;
}

bool list_addresses_are_sound(const struct list *list)
{
	uint64_t addresses = 0;

	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		const struct array *hosts = &list->parts[PART_HOSTS4 + family];
		const struct array *ranges = &list->parts[PART_RANGES4 + family];

		if (!records_are_sorted(hosts, host_shape(family)) ||
		    !ranges_are_sound(ranges, family))
			return false;
		addresses += hosts_count(hosts, family);
		addresses += array_count(ranges, struct range);
	}
	return addresses <= list->info.addresses && list->info.addresses <= MAX_ENTRIES;
}

struct list list_borrow(const struct list *list)
{
	struct list borrowed = *list;

	for (int part = 0; part < PART_COUNT; part++)
		borrowed.parts[part].capacity = 0;
	return borrowed;
}

void list_free(struct list *list)
{
	for (int part = 0; part < PART_COUNT; part++)
		array_free(&list->parts[part]);
	*list = (struct list){};
}
