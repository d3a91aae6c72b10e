// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/flatten.h"

/* A range this small is quicker to find as single addresses, and takes no more room. */
#define MAX_EXPANDED4 4

struct collector {
	struct array *hosts;
	struct array *runs; /* if set, hosts outside every hole stay where they are */
	struct array spans;
	uint32_t tag;
	uint32_t max_expanded;
};

static void collect(void *context, const struct span *piece)
{
	struct collector *collector = context;
	u128 extra = piece->last - piece->first;

	if (extra >= collector->max_expanded) {
		*array_push(&collector->spans, struct span) = *piece;
		return;
	}
	for (u128 offset = 0; offset <= extra; offset++)
		hosts_push(collector->hosts, piece->family, piece->first + offset, collector->tag);
}

static void runs_add(struct array *runs, const char *first, const char *end, enum family family,
		     uint32_t tag)
{
	if (first != end)
		*array_push(runs, struct host_run) =
			(struct host_run){ first, (end - first) / host_shape(family).size, tag };
}

/* For hosts outside every hole. */
static void collect_hosts(struct collector *collector, const char *first, const char *end,
			  enum family family)
{
	struct record_shape shape = host_shape(family);

	if (collector->runs) {
		runs_add(collector->runs, first, end, family, collector->tag);
		return;
	}
	array_reserve(collector->hosts, end - first);
	for (const char *host = first; host != end; host += shape.size)
		hosts_push(collector->hosts, family, record_key(host, shape), collector->tag);
}

static void collect_list(struct collector *collector, const struct snapshot *snapshot, size_t index,
			 enum family family, struct array *holes)
{
	const struct list *list = snapshot_list(snapshot, index);
	const struct array *hosts = &list->parts[PART_HOSTS4 + family];
	const char *clear = hosts->data, *end = array_end(hosts);
	struct record_shape shape = host_shape(family);
	u128 next_hole = 0;

	for (const char *host = clear; host != end; host += shape.size) {
		u128 address = record_key(host, shape);

		if (likely(address < next_hole))
			continue;
		collect_hosts(collector, clear, host, family);
		clear = host + shape.size;
		holes_clip(holes, snapshot, index, (struct span){ address, address, family },
			   host_line(host, family), collect, collector);
		next_hole = holes_next(holes, family, address);
	}
	collect_hosts(collector, clear, end, family);
	array_for_each(range, &list->parts[PART_RANGES4 + family], const struct range)
		holes_clip(holes, snapshot, index, range_span(range, family), range->line, collect,
			   collector);
}

/* Leaves out borrowed hosts under a stronger step, and folds those that have a copy into it. */
static void sift_runs(struct flat *flat)
{
	struct record_shape shape = host_shape(flat->family);
	char *copy = flat->copies.data, *copies_end = array_end(&flat->copies);
	struct step_reader steps = { .steps = &flat->steps };
	struct array kept = {};

	array_for_each(run, &flat->runs, const struct host_run) {
		const char *clear = run->first, *end = clear + run->count * shape.size;

		for (const char *host = clear; host != end; host += shape.size) {
			u128 address = record_key(host, shape);

			while (copy != copies_end && record_key(copy, shape) < address)
				copy += shape.size;
			if (copy != copies_end && record_key(copy, shape) == address)
				host_write(copy, flat->family, address,
					   tag_stronger(run->tag, host_line(copy, flat->family)));
			else if (tag_stronger(run->tag, step_tag_at(&steps, address)) == run->tag)
				continue;
			runs_add(&kept, clear, host, flat->family, run->tag);
			clear = host + shape.size;
		}
		runs_add(&kept, clear, end, flat->family, run->tag);
	}
	array_free(&flat->runs);
	flat->runs = kept;
}

/* Leaves out copies under a stronger step. One under a weaker step must stay exact to beat it. */
static void sift_copies(struct flat *flat, const bool approximate[TAG_COUNT])
{
	struct array kept = { .data = flat->copies.data, .capacity = flat->copies.capacity };
	struct record_shape shape = host_shape(flat->family);
	struct step_reader steps = { .steps = &flat->steps };

	for (const char *host = flat->copies.data; host != array_end(&flat->copies);
	     host += shape.size) {
		u128 address = record_key(host, shape);
		uint32_t tag = host_line(host, flat->family);
		uint32_t step_tag = step_tag_at(&steps, address);

		if (!step_tag && approximate[tag])
			hosts_push(&flat->approximate, flat->family, address, tag);
		else if (tag_stronger(tag, step_tag) == tag)
			hosts_push(&kept, flat->family, address, tag);
	}
	flat->copies = kept;
}

/* The list with the most hosts, which it saves most to neither copy nor sort again. */
static uint32_t largest_tag(const struct snapshot *snapshot, const struct tag_order *order,
			    enum family family)
{
	uint32_t largest = TAG_NONE;
	size_t most = 0;

	for (uint32_t tag = 1; tag <= order->count; tag++) {
		size_t bytes = tagged_list(snapshot, order, tag)->parts[PART_HOSTS4 + family].bytes;

		if (bytes > most) {
			most = bytes;
			largest = tag;
		}
	}
	return largest;
}

/* A false positive must never hit the LAN or a lifeline. */
static struct array spared_steps(const struct array *holes, enum family family)
{
	/* This adds the local-use blocks even under --bogons. */
	__cleanup_array struct array all = holes_make(holes, false), spans = {};

	array_for_each(hole, &all, const struct hole)
		if (hole->family == family)
			*array_push(&spans, struct span) = hole_span(hole);
	return steps_of_spans(&spans, TAG_SPARED);
}

struct flat flatten(const struct snapshot *snapshot, enum family family, struct array *holes,
		    bool approximate)
{
	struct tag_order order = tag_order_of(snapshot);
	uint32_t borrowed_tag = approximate ? TAG_NONE : largest_tag(snapshot, &order, family);
	struct flat flat = { .family = family };
	struct array functions[MAX_LISTS + 1];
	bool approximate_tags[TAG_COUNT] = {};

	for (uint32_t tag = 1; tag <= order.count; tag++) {
		const struct list *list = tagged_list(snapshot, &order, tag);
		struct collector collector = {
			.hosts = &flat.copies,
			.runs = tag == borrowed_tag ? &flat.runs : NULL,
			.tag = tag,
			.max_expanded = family == IPV4 && !approximate ? MAX_EXPANDED4 : 1,
		};

		collect_list(&collector, snapshot, order.list_of_tag[tag], family, holes);
		functions[tag - 1] = steps_of_spans(&collector.spans, tag);
		array_free(&collector.spans);
		approximate_tags[tag] = approximate && list->info.action == ACTION_DROP;
	}
	if (approximate)
		functions[order.count] = spared_steps(holes, family);
	flat.steps = steps_merge(functions, order.count + approximate);
	hosts_sort_unique(&flat.copies, family);
	if (flat.steps.bytes || flat.copies.bytes)
		sift_runs(&flat);
	if (flat.steps.bytes || approximate)
		sift_copies(&flat, approximate_tags);
	runs_add(&flat.runs, flat.copies.data, array_end(&flat.copies), family, TAG_NONE);
	return flat;
}

void flat_free(struct flat *flat)
{
	array_free(&flat->runs);
	array_free(&flat->copies);
	array_free(&flat->steps);
	array_free(&flat->approximate);
}
