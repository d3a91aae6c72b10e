// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/interface.h"

#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

#include <linux/ethtool.h>
#include <linux/if_bridge.h>
#include <linux/sockios.h>

#include "base/log.h"

#define MAX_BRIDGE_PORTS 1024
#ifndef ARPHRD_IP6GRE
#define ARPHRD_IP6GRE 823
#endif

bool is_interface_name(const char *name)
{
	return *name && strlen(name) < IF_NAMESIZE && !strpbrk(name, "/: \t\n") &&
	       strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

int interface_index(const char *name)
{
	unsigned int index = if_nametoindex(name);

	if (!index && errno != ENODEV)
		return fail_errno("cannot look for the interface %s", name);
	return (int)index;
}

static int ask(const char *name, unsigned long question, struct ifreq *request)
{
	__cleanup_fd int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	snprintf(request->ifr_name, sizeof(request->ifr_name), "%s", name);
	return fd < 0 ? -1 : ioctl(fd, question, request);
}

static bool starts_at_ip(int type)
{
	static const int types[] = { ARPHRD_NONE,  ARPHRD_VOID,	  ARPHRD_PPP,	  ARPHRD_RAWIP,
				     ARPHRD_SLIP,  ARPHRD_TUNNEL, ARPHRD_TUNNEL6, ARPHRD_SIT,
				     ARPHRD_IPGRE, ARPHRD_IP6GRE };

	for (size_t at = 0; at < ARRAY_SIZE(types); at++)
		if (types[at] == type)
			return true;
	return false;
}

int interface_find(const char *name, struct interface *interface)
{
	struct ifreq request = {};
	int index = interface_index(name);

	if (index < 0)
		return index;
	if (!index)
		return fail(-ENODEV, "no interface named %s; `ip link` lists them", name);
	if (ask(name, SIOCGIFHWADDR, &request))
		return fail_errno("cannot inspect %s", name);
	interface->index = index;
	interface->loopback = request.ifr_hwaddr.sa_family == ARPHRD_LOOPBACK;
	interface->raw_ip = starts_at_ip(request.ifr_hwaddr.sa_family);
	if (request.ifr_hwaddr.sa_family != ARPHRD_ETHER && !interface->loopback &&
	    !interface->raw_ip)
		return fail(
			-EOPNOTSUPP,
			"%s has a link header (type %d) that bloomxdp cannot read; use an Ethernet or IP interface",
			name, request.ifr_hwaddr.sa_family);
	return 0;
}

char *interface_bridge_ports(const char *name)
{
	int indexes[MAX_BRIDGE_PORTS] = {};
	unsigned long arguments[4] = { BRCTL_GET_PORT_LIST, (uintptr_t)indexes,
				       ARRAY_SIZE(indexes) };
	struct ethtool_drvinfo driver = { .cmd = ETHTOOL_GDRVINFO };
	char *ports = NULL, port[IF_NAMESIZE];

	/* The second request means something else to every other driver. */
	if (ask(name, SIOCETHTOOL, &(struct ifreq){ .ifr_data = (char *)&driver }) ||
	    strcmp(driver.driver, "bridge") != 0 ||
	    ask(name, SIOCDEVPRIVATE, &(struct ifreq){ .ifr_data = (char *)arguments }) < 0)
		return NULL;
	for (size_t at = 0; at < ARRAY_SIZE(indexes); at++) {
		__cleanup_free char *before = NULL;

		if (!indexes[at] || !if_indextoname(indexes[at], port))
			continue;
		before = ports;
		ports = format_string("%s%s%s", before ?: "", before ? "," : "", port);
	}
	return ports;
}
