// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/settings.h"

#include <endian.h>

#include "host/networks.h"

/* The tag that most matches will have, which the programs handle fastest; TAG_NONE for none. */
static uint32_t main_tag_of(const struct state *state, const struct tag_order *order)
{
	uint64_t addresses = 0;

	if (state->record.options.allow_replies)
		return TAG_NONE;
	if (state->record.blooms.approximate.keys)
		return TAG_APPROXIMATE;
	array_for_each(list, &state->snapshot.lists, const struct list)
		addresses += list->info.addresses;
	for (uint32_t tag = 1; tag <= order->count; tag++) {
		const struct list *list = snapshot_list(&state->snapshot, order->list_of_tag[tag]);

		if (list->info.action == ACTION_DROP && list->info.addresses * 10 > addresses * 9)
			return tag;
	}
	return TAG_NONE;
}

static void set_lists(struct settings *settings, const struct state *state)
{
	struct tag_order order = tag_order_of(&state->snapshot);

	for (uint32_t tag = 1; tag <= order.count; tag++)
		settings->list_slots[tag] = state->record.slots[order.list_of_tag[tag]];
	settings->list_slots[TAG_BANNED] = BAN_SLOT;
	settings->list_slots[TAG_APPROXIMATE] = APPROXIMATE_SLOT;
	settings->main_tag = main_tag_of(state, &order);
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

/* Whether one of the first `count` networks covers it, and has its broadcast address too. */
static bool is_redundant(const struct span *network, const struct span *earlier, size_t count)
{
	for (size_t at = 0; at < count; at++)
		if (span_covers(&earlier[at], network) &&
		    (!has_broadcast(network) || earlier[at].last == network->last))
			return true;
	return false;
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
	for (size_t at = 0; at < array_count(&networks, struct span); at++)
		if (settings->near_count < MAX_NEAR_NETWORKS &&
		    !is_redundant(&spans[at], spans, at))
			settings->near[settings->near_count++] = network_of(&spans[at]);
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
