// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/flatten.h"

/* A range this small is quicker to find as single addresses, and takes no more room. */
#define MAX_EXPANDED4 4

struct collector {
	struct array *hosts;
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

static void collect_list(struct collector *collector, const struct snapshot *snapshot, size_t index,
			 enum family family, struct array *holes)
{
	const struct list *list = snapshot_list(snapshot, index);
	const struct array *hosts = &list->parts[PART_HOSTS4 + family];
	struct record_shape shape = host_shape(family);
	u128 next_hole = 0;

	array_reserve(collector->hosts, hosts->bytes);
	for (const char *host = hosts->data; host != array_end(hosts); host += shape.size) {
		u128 address = record_key(host, shape);

		if (likely(address < next_hole)) {
			hosts_push(collector->hosts, family, address, collector->tag);
			continue;
		}
		holes_clip(holes, snapshot, index, (struct span){ address, address, family },
			   host_line(host, family), collect, collector);
		next_hole = holes_next(holes, family, address);
	}
	array_for_each(range, &list->parts[PART_RANGES4 + family], const struct range)
		holes_clip(holes, snapshot, index, range_span(range, family), range->line, collect,
			   collector);
}

/* Leaves out hosts under a stronger step. One under a weaker step must stay exact to beat it. */
static void sift_hosts(struct flat *flat, const bool approximate[TAG_COUNT])
{
	struct array kept = { .data = flat->hosts.data, .capacity = flat->hosts.capacity };
	struct record_shape shape = host_shape(flat->family);
	const struct step *step = flat->steps.data;
	uint32_t step_tag = TAG_NONE;

	for (const char *host = flat->hosts.data; host != array_end(&flat->hosts);
	     host += shape.size) {
		u128 address = record_key(host, shape);
		uint32_t tag = host_line(host, flat->family);

		for (; step != array_end(&flat->steps) && step->first <= address; step++)
			step_tag = step->tag;
		if (!step_tag && approximate[tag])
			hosts_push(&flat->approximate, flat->family, address, tag);
		else if (tag_stronger(tag, step_tag) == tag)
			hosts_push(&kept, flat->family, address, tag);
	}
	flat->hosts = kept;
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
	struct flat flat = { .family = family };
	struct array functions[MAX_LISTS + 1];
	bool approximate_tags[TAG_COUNT] = {};

	for (uint32_t tag = 1; tag <= order.count; tag++) {
		const struct list *list = tagged_list(snapshot, &order, tag);
		struct collector collector = {
			.hosts = &flat.hosts,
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
	hosts_sort_unique(&flat.hosts, family);
	if (flat.steps.bytes || approximate)
		sift_hosts(&flat, approximate_tags);
	return flat;
}

void flat_free(struct flat *flat)
{
	array_free(&flat->hosts);
	array_free(&flat->steps);
	array_free(&flat->approximate);
}
