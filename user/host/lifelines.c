// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "host/lifelines.h"

#include "host/find.h"
#include "host/networks.h"

static bool is_on_link(const struct array *networks, const struct span *address)
{
	array_for_each(network, networks, const struct span)
		if (span_covers(network, address))
			return true;
	return false;
}

static void add_once(struct array *lifelines, const struct hole *new)
{
	array_for_each(old, lifelines, const struct hole)
		if (old->reason == new->reason && old->family == new->family &&
		    old->first == new->first)
			return;
	*array_push(lifelines, struct hole) = *new;
}

static int add_kind(struct array *lifelines, enum spare_reason reason, const struct array *networks,
		    const struct array *saved)
{
	static int (*const finders[SPARE_REASON_COUNT])(struct array *) = {
		[SPARE_GATEWAY] = find_gateways,
		[SPARE_RESOLVER] = find_resolvers,
		[SPARE_SSH_CLIENT] = find_ssh_clients,
	};
	__cleanup_array struct array found = {};
	int error = finders[reason](&found);
	bool has[FAMILY_COUNT] = {};

	array_for_each(address, &found, const struct span) {
		struct hole hole = hole_of_span(address, reason);

		hole.on_link = reason != SPARE_SSH_CLIENT && is_on_link(networks, address);
		add_once(lifelines, &hole);
		has[address->family] = true;
	}
	/* A family's gateway or resolver can be late, but a new SSH client replaces old ones. */
	if (reason == SPARE_SSH_CLIENT && found.bytes)
		return error;
	array_for_each(hole, saved, const struct hole)
		if (!has[hole->family] && hole->reason == reason)
			add_once(lifelines, hole);
	return error;
}

int lifelines_find(struct array *lifelines, const struct array *saved)
{
	__cleanup_array struct array networks = {};
	int error = find_connected_networks(&networks);

	for (int reason = SPARE_GATEWAY; reason < SPARE_REASON_COUNT && !error; reason++)
		error = add_kind(lifelines, reason, &networks, saved);
	return error;
}
