// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/hooks.h"

#include "base/log.h"
#include "kernel/tc.h"
#include "kernel/xdp.h"

const char *hook_name(enum hook hook)
{
	static const char *const names[HOOK_COUNT] = {
		[TC_INGRESS] = "tc-ingress",
		[TC_EGRESS] = "tc-egress",
		[HOOK_XDP] = "xdp",
	};

	return names[hook];
}

/* A set of hooks, or an error. */
static int find_hooks(const struct filter *filter, unsigned int ifindex, enum mode xdp_mode)
{
	int hooks = xdp_mode == MODE_TC ? 0 : XDP_HOOK;

	if (filter->is_foreign || !filter->control.ifindex)
		return 0;
	for (enum hook hook = TC_INGRESS; hook <= TC_EGRESS; hook++) {
		int found = tc_is_attached(filter, ifindex, hook);

		if (found < 0)
			return found;
		hooks |= found << hook;
	}
	return hooks;
}

/* 1 if a stub is attached to any interface in any namespace, 0 if none is, or an error. */
static int find_any_stub(const struct filter *filter)
{
	bool has_links = false;

	for (enum pin pin = PIN_TC_INGRESS; pin < PIN_COUNT; pin++) {
		struct bpf_link_info link;
		int error = filter_inspect_link(filter, pin, &link);

		if (error || link.xdp.ifindex)
			return error ?: 1;
		has_links |= filter->fds[pin] >= 0;
	}
	/* Under clsact there is no link to ask, so another namespace is assumed to have one. */
	if (filter->is_foreign)
		return !has_links && filter->control.hooks;
	return tc_is_attached(filter, filter->control.ifindex, TC_INGRESS);
}

int hooks_survey(struct filter *filter)
{
	int ifindex = interface_index(filter->name), mode, hooks, is_alive;

	if (ifindex < 0)
		return ifindex;
	mode = xdp_attached_mode(filter, ifindex);
	if (mode < 0)
		return mode;
	hooks = find_hooks(filter, ifindex, mode);
	if (hooks < 0)
		return hooks;
	is_alive = hooks ? 1 : find_any_stub(filter);
	if (is_alive < 0)
		return is_alive;
	filter->attached = (struct attachment){ hooks, mode, is_alive };
	return 0;
}

int filter_open(struct filter *filter, const char *name)
{
	return filter_open_pins(filter, name) ?: hooks_survey(filter);
}

bool hooks_enforcing(const struct filter *filter)
{
	return filter->is_whole && !(filter->control.hooks & ~filter->attached.hooks);
}

enum mode hooks_mode(const struct filter *filter)
{
	return filter->control.hooks & XDP_HOOK ? filter->attached.xdp_mode : MODE_TC;
}

struct short_text hooks_text(const struct filter *filter)
{
	struct short_text result = { "TC" };
	enum mode mode = hooks_mode(filter);

	if (mode != MODE_TC)
		snprintf(result.text, sizeof(result.text), "%s XDP%s", mode_name(mode),
			 filter->control.hooks & TC_HOOKS ? " and TC" : "");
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

int hooks_attach_xdp(struct filter *filter, const struct interface *interface, enum mode mode,
		     int stub_fd)
{
	int result = xdp_attach(filter, interface, mode, stub_fd);

	if (result)
		return result;
	filter->attached.hooks |= XDP_HOOK;
	filter->attached.xdp_mode = mode == MODE_GENERIC ? MODE_GENERIC : MODE_NATIVE;
	return 0;
}

int hooks_attach_tc(struct filter *filter, const struct interface *interface, enum hook hook,
		    int stub_fd)
{
	int error = tc_attach(filter, interface->index, hook, stub_fd);

	if (!error)
		filter->attached.hooks |= 1U << hook;
	return error;
}

static int detach(struct filter *filter, enum hook hook)
{
	unsigned int ifindex = filter->is_foreign ? 0 : filter->control.ifindex;
	int error = hook == HOOK_XDP ? filter_unlink(filter, PIN_XDP_LINK) :
				       tc_detach(filter, ifindex, hook);

	/* A link may have been detached although its pin could not be removed. */
	if (error) {
		hooks_survey(filter);
		return error;
	}
	filter->attached.hooks &= ~(1U << hook);
	if (hook == HOOK_XDP)
		filter->attached.xdp_mode = MODE_TC;
	return 0;
}

int hooks_detach(struct filter *filter, unsigned int hooks)
{
	static const enum hook order[] = { HOOK_XDP, TC_INGRESS, TC_EGRESS };
	int error = 0;

	for (size_t at = 0; at < ARRAY_SIZE(order) && !error; at++)
		if (hooks & 1U << order[at])
			error = detach(filter, order[at]);
	return error;
}
