// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/hooks.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/if_link.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "base/log.h"
#include "kernel/tc.h"

const char *mode_name(enum mode mode)
{
	static const char *const names[MODE_COUNT] = {
		[MODE_AUTO] = "auto",
		[MODE_NATIVE] = "native",
		[MODE_GENERIC] = "generic",
	};

	return names[mode];
}

unsigned int hooks_ifindex(const struct filter *filter)
{
	return filter_link_info(filter, PIN_XDP_LINK).xdp.ifindex;
}

/* A link follows its interface through a rename, and into another namespace. */
static bool is_linked_to(const struct filter *filter, unsigned int index)
{
	LIBBPF_OPTS(bpf_xdp_query_opts, attached);
	struct bpf_link_info link = filter_link_info(filter, PIN_XDP_LINK);

	return index && link.xdp.ifindex == index && !bpf_xdp_query((int)index, 0, &attached) &&
	       (attached.drv_prog_id == link.prog_id || attached.skb_prog_id == link.prog_id);
}

bool hooks_have_xdp(const struct filter *filter)
{
	return filter_is_whole(filter) && is_linked_to(filter, if_nametoindex(filter->name));
}

bool hooks_enforcing(const struct filter *filter)
{
	return hooks_have_xdp(filter) &&
	       (!filter->control.hooks ||
		!(filter->control.hooks & ~tc_attached(filter, hooks_ifindex(filter))));
}

int interface_find(const struct filter *filter, struct interface *interface)
{
	__cleanup_fd int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = {};

	interface->index = if_nametoindex(filter->name);
	if (hooks_ifindex(filter) && !is_linked_to(filter, interface->index))
		return fail(
			-EEXIST,
			"the %s that is filtered has been renamed or moved; run `bloomxdp unload %s`, then load again",
			filter->name, filter->name);
	if (!interface->index)
		return fail(-ENODEV, "no interface named %s; `ip link` lists them", filter->name);
	memcpy(request.ifr_name, filter->name, sizeof(filter->name));
	if (ioctl(fd, SIOCGIFHWADDR, &request))
		return fail_errno("cannot inspect %s", filter->name);
	interface->loopback = request.ifr_hwaddr.sa_family == ARPHRD_LOOPBACK;
	interface->raw_ip = request.ifr_hwaddr.sa_family != ARPHRD_ETHER && !interface->loopback;
	return 0;
}

enum mode hooks_mode(const struct filter *filter)
{
	uint32_t generic_id = 0;

	bpf_xdp_query_id((int)hooks_ifindex(filter), XDP_FLAGS_SKB_MODE, &generic_id);
	return generic_id ? MODE_GENERIC : MODE_NATIVE;
}

struct short_text hooks_text(const struct filter *filter)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%s XDP%s", mode_name(hooks_mode(filter)),
		 filter->control.hooks ? " and TC" : "");
	return result;
}

bool hooks_need_attaching(const struct filter *filter, enum mode mode)
{
	return !hooks_have_xdp(filter) || (mode != MODE_AUTO && mode != hooks_mode(filter));
}

static int link_create(const struct interface *interface, enum mode mode, int stub_fd)
{
	LIBBPF_OPTS(bpf_link_create_opts, options,
		    .flags = mode == MODE_NATIVE ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE);

	/* tun accepts a native program even where its frames have no Ethernet header for XDP. */
	if (mode == MODE_NATIVE && interface->raw_ip)
		return -EOPNOTSUPP;
	return bpf_link_create(stub_fd, (int)interface->index, BPF_XDP, &options);
}

static int attach(struct filter *filter, const struct interface *interface, enum mode mode,
		  int stub_fd)
{
	int link = link_create(interface, mode == MODE_AUTO ? MODE_NATIVE : mode, stub_fd);

	if (link == -EBUSY || link == -EEXIST)
		return fail(
			link,
			"%s already has an XDP program; `bpftool net` names it, and it must go first",
			filter->name);
	if (link < 0 && mode == MODE_AUTO) {
		warn("%s: no native XDP (%s); using the slower generic mode", filter->name,
		     strerror(-link));
		link = link_create(interface, MODE_GENERIC, stub_fd);
	}
	if (link < 0)
		return fail(link, "%s: cannot attach in %s mode: %s%s", filter->name,
			    mode_name(mode), strerror(-link),
			    mode == MODE_AUTO ? "" : "; try --mode auto");
	return filter_pin(filter, PIN_XDP_LINK, link);
}

int hooks_attach(struct filter *filter, const struct interface *interface, enum mode mode,
		 int stub_fd)
{
	enum mode before = hooks_ifindex(filter) ? hooks_mode(filter) : MODE_AUTO;
	int error = filter_unlink(filter, PIN_XDP_LINK);

	if (error)
		return error;
	error = attach(filter, interface, mode, stub_fd);
	if (error && before != MODE_AUTO)
		attach(filter, interface, before, stub_fd);
	return error;
}

int hooks_detach(struct filter *filter)
{
	unsigned int index = filter_is_foreign(filter) ? 0 :
			     hooks_ifindex(filter)     ?:
							 if_nametoindex(filter->name);

	return tc_detach(filter, index, ALL_TC_HOOKS) ?: filter_unlink(filter, PIN_XDP_LINK);
}
