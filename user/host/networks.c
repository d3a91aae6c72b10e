// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "host/networks.h"

#include <ifaddrs.h>

#include "base/log.h"

int find_connected_networks(struct array *networks)
{
	struct ifaddrs *interfaces;

	if (getifaddrs(&interfaces))
		return fail_errno("cannot list this machine's addresses");
	for (const struct ifaddrs *at = interfaces; at; at = at->ifa_next) {
		struct span own, mask;

		if (span_of_sockaddr(at->ifa_addr, &own) &&
		    span_of_sockaddr(at->ifa_netmask, &mask))
			*array_push(networks, struct span) = (struct span){
				own.first & mask.first,
				own.first | (~mask.first & low_bits(family_bits(own.family))),
				own.family
			};
	}
	freeifaddrs(interfaces);
	return 0;
}
