// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "host/lifelines.h"

#include <ifaddrs.h>

#include "base/log.h"
#include "host/find.h"

static bool is_on_link(const struct ifaddrs *interfaces, const struct span *address)
{
	for (const struct ifaddrs *at = interfaces; at; at = at->ifa_next) {
		struct span own, mask;

		if (span_of_sockaddr(at->ifa_addr, &own) &&
		    span_of_sockaddr(at->ifa_netmask, &mask) && own.family == address->family &&
		    !((own.first ^ address->first) & mask.first))
			return true;
	}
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

static int add_kind(struct array *lifelines, enum spare_reason reason,
		    const struct ifaddrs *interfaces, const struct array *saved)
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

		hole.on_link = reason != SPARE_SSH_CLIENT && is_on_link(interfaces, address);
		add_once(lifelines, &hole);
		has[address->family] = true;
	}
	/* One family's gateway or resolver can be late, but a new SSH client replaces any old one.
	 */
	if (reason == SPARE_SSH_CLIENT && found.bytes)
		return error;
	array_for_each(hole, saved, const struct hole)
		if (!has[hole->family] && hole->reason == reason)
			add_once(lifelines, hole);
	return error;
}

int lifelines_find(struct array *lifelines, const struct array *saved)
{
	struct ifaddrs *interfaces;
	int error = 0;

	if (getifaddrs(&interfaces))
		return fail_errno("cannot list this machine's addresses");
	for (int reason = SPARE_GATEWAY; reason < SPARE_REASON_COUNT && !error; reason++)
		error = add_kind(lifelines, reason, interfaces, saved);
	freeifaddrs(interfaces);
	return error;
}
