// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/xdp.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/if_link.h>

#include "base/log.h"
#include "kernel/complaint.h"

/* A link follows its interface through a rename, and into another namespace. */
int xdp_attached_mode(const struct filter *filter, unsigned int ifindex)
{
	LIBBPF_OPTS(bpf_xdp_query_opts, attached);
	struct bpf_link_info link;
	int error = filter_inspect_link(filter, PIN_XDP_LINK, &link);

	if (error)
		return error;
	if (!ifindex || link.xdp.ifindex != ifindex)
		return MODE_TC;
	if (bpf_xdp_query((int)ifindex, 0, &attached))
		return fail_errno("cannot tell what is at XDP on %s", filter->name);
	if (attached.drv_prog_id == link.prog_id)
		return MODE_NATIVE;
	return attached.skb_prog_id == link.prog_id ? MODE_GENERIC : MODE_TC;
}

/* A link's failure has only a number. The same request over netlink gets the driver's words. */
static const char *explain_refusal(const struct interface *interface, uint32_t flags, int stub_fd,
				   int error)
{
	const char *words;

	if (error == -EBUSY || error == -EEXIST)
		return "it already has an XDP program, which `bpftool net` names";
	if (interface->raw_ip && flags == XDP_FLAGS_DRV_MODE)
		return "its frames have no Ethernet header";
	kernel_complaint();
	if (!bpf_xdp_attach((int)interface->index, stub_fd, flags | XDP_FLAGS_UPDATE_IF_NOEXIST,
			    NULL))
		bpf_xdp_detach((int)interface->index, flags, NULL);
	words = kernel_complaint();
	return *words ? words : strerror(-error);
}

static int create_link(const struct interface *interface, uint32_t flags, int stub_fd)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .flags = flags);

	/* tun accepts a native program even where its frames have no Ethernet header for XDP. */
	if (interface->raw_ip && flags == XDP_FLAGS_DRV_MODE)
		return -EOPNOTSUPP;
	return bpf_link_create(stub_fd, (int)interface->index, BPF_XDP, &options);
}

int xdp_attach(struct filter *filter, const struct interface *interface, enum mode mode,
	       int stub_fd)
{
	uint32_t flags = mode == MODE_GENERIC ? XDP_FLAGS_SKB_MODE : XDP_FLAGS_DRV_MODE;
	int link, error = filter_unlink(filter, PIN_XDP_LINK);
	const char *why;

	if (error)
		return error;
	link = create_link(interface, flags, stub_fd);
	if (link >= 0)
		return filter_pin(filter, PIN_XDP_LINK, link);
	why = explain_refusal(interface, flags, stub_fd, link);
	if (mode != MODE_AUTO)
		return fail(link, "%s: cannot attach in %s mode: %s; try --mode auto", filter->name,
			    mode_name(mode), why);
	warn("%s: using TC, which is slower than native XDP: %s", filter->name, why);
	return 1;
}
