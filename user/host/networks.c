// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "host/networks.h"

#include <ifaddrs.h>

#include "base/log.h"

static struct span subnet_of(const struct span *own, const struct span *mask)
{
	u128 host_bits = ~mask->first & low_bits(family_bits(own->family));

	return (struct span){ own->first & mask->first, own->first | host_bits, own->family };
}

int find_connected_networks(struct array *networks)
{
	struct ifaddrs *interfaces;

	if (getifaddrs(&interfaces))
		return fail_errno("cannot list this machine's addresses");
	for (const struct ifaddrs *at = interfaces; at; at = at->ifa_next) {
		struct span own, mask;

		if (span_of_sockaddr(at->ifa_addr, &own) &&
		    span_of_sockaddr(at->ifa_netmask, &mask))
			*array_push(networks, struct span) = subnet_of(&own, &mask);
	}
	freeifaddrs(interfaces);
	return 0;
}
