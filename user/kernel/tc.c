// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/tc.h"

#include <bpf/bpf.h>

#include "base/log.h"
#include "kernel/clsact.h"

/* Debian 12's headers are older than tcx. */
#define TCX_INGRESS 46
#define TCX_FIRST (1 << 3)

int tc_is_attached(const struct filter *filter, unsigned int ifindex, enum hook hook)
{
	struct bpf_link_info link;
	int error;

	if (!ifindex)
		return 0;
	if (filter->fds[PIN_TC_INGRESS + hook] < 0)
		return clsact_is_attached(filter, ifindex, hook);
	error = filter_inspect_link(filter, PIN_TC_INGRESS + hook, &link);
	/* A tcx link has its interface where an XDP link does. */
	return error ?: link.xdp.ifindex == ifindex;
}

/* First in line, because a program that accepts a packet ends the hook's run. */
int tc_attach(struct filter *filter, unsigned int ifindex, enum hook hook, int stub_fd)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .flags = TCX_FIRST);
	int link, error = filter_unlink(filter, PIN_TC_INGRESS + hook);

	if (error)
		return error;
	link = bpf_link_create(stub_fd, (int)ifindex, TCX_INGRESS + hook, &options);
	if (link == -EINVAL || link == -EOPNOTSUPP)
		return clsact_attach(filter, ifindex, hook, stub_fd);
	if (link < 0)
		return fail_errno("cannot attach at TC on %s", filter->name);
	return filter_pin(filter, PIN_TC_INGRESS + hook, link);
}

int tc_detach(struct filter *filter, unsigned int ifindex, enum hook hook)
{
	if (filter->fds[PIN_TC_INGRESS + hook] >= 0)
		return filter_unlink(filter, PIN_TC_INGRESS + hook);
	return ifindex ? clsact_detach(filter, ifindex, hook) : 0;
}
