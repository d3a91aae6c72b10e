// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* The next hops of default routes, in every routing table. */
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>

#include "base/log.h"
#include "host/find.h"

#define DUMP_BUFFER_BYTES 32768

static void add_gateway(struct array *found, const void *address, size_t bytes)
{
	if (bytes == 4 || bytes == 16)
		*array_push(found, struct span) =
			span_of_bytes(bytes == 4 ? IPV4 : IPV6, address, true);
}

static int on_hop_attribute(const struct nlattr *attribute, void *found)
{
	const struct rtvia *via = mnl_attr_get_payload(attribute);
	size_t bytes = mnl_attr_get_payload_len(attribute);

	if (mnl_attr_get_type(attribute) == RTA_GATEWAY)
		add_gateway(found, mnl_attr_get_payload(attribute), bytes);
	else if (mnl_attr_get_type(attribute) == RTA_VIA)
		add_gateway(found, via->rtvia_addr, bytes - sizeof(*via));
	return MNL_CB_OK;
}

static int on_route_attribute(const struct nlattr *attribute, void *found)
{
	struct rtnexthop *hop = mnl_attr_get_payload(attribute);
	int left = mnl_attr_get_payload_len(attribute);

	if (mnl_attr_get_type(attribute) != RTA_MULTIPATH)
		return on_hop_attribute(attribute, found);
	for (; left >= (int)sizeof(*hop) && RTNH_OK(hop, left); hop = RTNH_NEXT(hop)) {
		mnl_attr_parse_payload(RTNH_DATA(hop), hop->rtnh_len - sizeof(*hop),
				       on_hop_attribute, found);
		left -= RTNH_ALIGN(hop->rtnh_len);
	}
	return MNL_CB_OK;
}

static int on_route(const struct nlmsghdr *message, void *found)
{
	const struct rtmsg *route = mnl_nlmsg_get_payload(message);

	/* VPN clients override the default route with two of length 1. */
	if (route->rtm_dst_len > 1 ||
	    (route->rtm_family != AF_INET && route->rtm_family != AF_INET6))
		return MNL_CB_OK;
	return mnl_attr_parse(message, sizeof(*route), on_route_attribute, found);
}

static int dump_routes(struct mnl_socket *socket, struct array *found)
{
	__cleanup_free char *buffer = zalloc(DUMP_BUFFER_BYTES);
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	int status = MNL_CB_OK;

	request->nlmsg_type = RTM_GETROUTE;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	mnl_nlmsg_put_extra_header(request, sizeof(struct rtmsg));
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		return MNL_CB_ERROR;
	while (status == MNL_CB_OK) {
		ssize_t bytes = mnl_socket_recvfrom(socket, buffer, DUMP_BUFFER_BYTES);

		if (bytes < 0)
			return MNL_CB_ERROR;
		status = mnl_cb_run(buffer, bytes, 0, 0, on_route, found);
	}
	return status;
}

int find_gateways(struct array *found)
{
	struct mnl_socket *socket = mnl_socket_open(NETLINK_ROUTE);
	int error = 0;

	if (!socket || dump_routes(socket, found) == MNL_CB_ERROR)
		error = fail_errno("cannot read the routing table");
	if (socket)
		mnl_socket_close(socket);
	return error;
}
