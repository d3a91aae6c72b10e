// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/hooks.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/if_link.h>

#include "base/log.h"
#include "kernel/programs.h"
#include "kernel/tc.h"

const char *mode_name(enum mode mode)
{
	static const char *const names[MODE_COUNT] = {
		[MODE_AUTO] = "auto",
		[MODE_NATIVE] = "native",
		[MODE_GENERIC] = "generic",
		[MODE_TC] = "tc",
	};

	return names[mode];
}

const char *hook_name(enum hook hook)
{
	return hook == HOOK_XDP ? "xdp" : hook == TC_INGRESS ? "tc-ingress" : "tc-egress";
}

/* A link follows its interface through a rename, and into another namespace. */
enum mode hooks_xdp_mode(const struct filter *filter)
{
	LIBBPF_OPTS(bpf_xdp_query_opts, attached);
	struct bpf_link_info link = filter_link_info(filter, PIN_XDP_LINK);

	if (!link.xdp.ifindex || link.xdp.ifindex != if_nametoindex(filter->name) ||
	    bpf_xdp_query((int)link.xdp.ifindex, 0, &attached))
		return MODE_TC;
	if (attached.drv_prog_id == link.prog_id)
		return MODE_NATIVE;
	return attached.skb_prog_id == link.prog_id ? MODE_GENERIC : MODE_TC;
}

unsigned int hooks_attached(const struct filter *filter)
{
	unsigned int index = if_nametoindex(filter->name);

	if (filter_is_foreign(filter) || !filter->control.ifindex)
		return 0;
	return (hooks_xdp_mode(filter) != MODE_TC) << HOOK_XDP |
	       tc_is_attached(filter, index, TC_INGRESS) << TC_INGRESS |
	       tc_is_attached(filter, index, TC_EGRESS) << TC_EGRESS;
}

bool hooks_alive(const struct filter *filter)
{
	bool has_links = false;

	for (enum pin pin = PIN_TC_INGRESS; pin < PIN_COUNT; pin++) {
		if (filter_link_info(filter, pin).xdp.ifindex)
			return true;
		has_links |= filter->fds[pin] >= 0;
	}
	/* Under clsact there is no link to ask, so another namespace has the benefit of the doubt.
	 */
	if (filter_is_foreign(filter))
		return !has_links && filter->control.hooks;
	return tc_is_attached(filter, filter->control.ifindex, TC_INGRESS);
}

bool hooks_enforcing(const struct filter *filter)
{
	return filter_is_whole(filter) && !(filter->control.hooks & ~hooks_attached(filter));
}

enum mode hooks_mode(const struct filter *filter)
{
	return filter->control.hooks & 1 << HOOK_XDP ? hooks_xdp_mode(filter) : MODE_TC;
}

struct short_text hooks_text(const struct filter *filter)
{
	struct short_text result = { "TC" };

	if (hooks_mode(filter) != MODE_TC)
		snprintf(result.text, sizeof(result.text), "%s XDP%s",
			 mode_name(hooks_mode(filter)),
			 filter->control.hooks == 1 << HOOK_XDP ? "" : " and TC");
	return result;
}

int hooks_find_interface(const struct filter *filter, struct interface *interface)
{
	if (filter->control.ifindex && hooks_alive(filter) && !hooks_attached(filter))
		return fail(
			-EEXIST,
			"the %s that is filtered has been renamed or moved; run `bloomxdp unload %s`, then load again",
			filter->name, filter->name);
	return interface_find(filter->name, interface);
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

int hooks_attach_xdp(struct filter *filter, const struct interface *interface, enum mode mode,
		     int stub_fd)
{
	LIBBPF_OPTS(bpf_link_create_opts, options,
		    .flags = mode == MODE_GENERIC ? XDP_FLAGS_SKB_MODE : XDP_FLAGS_DRV_MODE);
	int link = filter_unlink(filter, PIN_XDP_LINK);
	const char *why;

	if (link)
		return link;
	/* tun accepts a native program even where its frames have no Ethernet header for XDP. */
	link = interface->raw_ip && mode != MODE_GENERIC ?
		       -EOPNOTSUPP :
		       bpf_link_create(stub_fd, (int)interface->index, BPF_XDP, &options);
	if (link >= 0)
		return filter_pin(filter, PIN_XDP_LINK, link);
	why = explain_refusal(interface, options.flags, stub_fd, link);
	if (mode != MODE_AUTO)
		return fail(link, "%s: cannot attach in %s mode: %s; try --mode auto", filter->name,
			    mode_name(mode), why);
	warn("%s: using TC, which is slower than native XDP: %s", filter->name, why);
	return 1;
}

int hooks_detach(struct filter *filter, unsigned int hooks)
{
	unsigned int index = filter_is_foreign(filter) ? 0 : filter->control.ifindex;
	int error = hooks & 1 << HOOK_XDP ? filter_unlink(filter, PIN_XDP_LINK) : 0;

	for (enum hook hook = TC_INGRESS; hook <= TC_EGRESS && !error; hook++)
		if (hooks & 1 << hook)
			error = tc_detach(filter, index, hook);
	return error;
}
