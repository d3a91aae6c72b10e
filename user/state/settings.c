// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/settings.h"

#include <endian.h>

#include "host/networks.h"

static void set_lists(struct settings *settings, const struct state *state)
{
	struct tag_order order = tag_order_of(&state->snapshot);
	uint64_t addresses = 0;

	array_for_each(list, &state->snapshot.lists, const struct list)
		addresses += list->info.addresses;
	for (uint32_t tag = 1; tag <= order.count; tag++) {
		const struct list *list = snapshot_list(&state->snapshot, order.list_of_tag[tag]);

		settings->list_slots[tag] = state->record.slots[order.list_of_tag[tag]];
		if (list->info.action == ACTION_DROP && list->info.addresses * 10 > addresses * 9)
			settings->main_tag = tag;
	}
	if (state->record.blooms.approximate.keys)
		settings->main_tag = TAG_APPROXIMATE;
	if (settings->allow_replies)
		settings->main_tag = TAG_NONE;
	settings->list_slots[TAG_BANNED] = BAN_SLOT;
	settings->list_slots[TAG_APPROXIMATE] = APPROXIMATE_SLOT;
	settings->main_slot = settings->list_slots[settings->main_tag];
}

static bool has_broadcast(const struct span *span)
{
	return span->family == IPV4 && span->last - span->first > 1;
}

static struct network network_of(const struct span *span)
{
	u128 address = span->first | (span->family == IPV4 ? (u128)0xffff << 32 : 0);
	u128 mask = ~(span->last - span->first);

	return (struct network){ { htobe64(address >> 64), htobe64(address) },
				 { htobe64(mask >> 64), htobe64(mask) },
				 has_broadcast(span) ? htobe64(address | ~mask) : 0 };
}

/* The private blocks, then each connected subnet that adds to them. */
static int set_near(struct settings *settings)
{
	__cleanup_array struct array blocks = holes_make(&(struct array){}, false), networks = {};
	const struct span *spans;
	int error;

	array_for_each(block, &blocks, const struct hole)
		if (block->first)
			*array_push(&networks, struct span) = hole_span(block);
	error = find_connected_networks(&networks);
	spans = networks.data;
	for (size_t at = 0;
	     at < array_count(&networks, struct span) && settings->near_count < MAX_NEAR_NETWORKS;
	     at++) {
		bool covered = false;

		for (size_t earlier = 0; earlier < at && !covered; earlier++)
			covered = span_covers(&spans[earlier], &spans[at]) &&
				  (!has_broadcast(&spans[at]) ||
				   spans[earlier].last == spans[at].last);
		if (!covered)
			settings->near[settings->near_count++] = network_of(&spans[at]);
	}
	return error;
}

int settings_make(struct settings *settings, const struct state *state)
{
	const struct options *options = &state->record.options;

	*settings = (struct settings){
		.generation = state->record.generation,
		.mark = options->mark,
		.has_names = snapshot_has_names(&state->snapshot),
		.outbound = options->outbound,
		.allow_replies = options->allow_replies,
		.silent = options->silent,
	};
	set_lists(settings, state);
	return settings->has_names ? set_near(settings) : 0;
}
