/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The stubs on an interface's hooks. */
#pragma once

#include "base/text.h"
#include "kernel/filter.h"
#include "kernel/interface.h"

const char *hook_name(enum hook hook);

/*
 * Asks the kernel what is attached, and fails rather than guess: a hook that was wrongly taken for
 * empty would be attached anew, with a gap. Attaching and detaching keep the answer up to date.
 */
int hooks_survey(struct filter *filter);

/* Opens whatever is pinned for the interface, which may be nothing, and surveys its hooks. */
int filter_open(struct filter *filter, const char *name);

static inline unsigned int hooks_attached(const struct filter *filter)
{
	return filter->attached.hooks;
}

static inline bool hooks_alive(const struct filter *filter)
{
	return filter->attached.is_alive;
}

/* Whether a whole filter runs on every hook that it needs. */
bool hooks_enforcing(const struct filter *filter);

/* The live generation's mode, and the same in words, such as "native XDP and TC". */
enum mode hooks_mode(const struct filter *filter);
struct short_text hooks_text(const struct filter *filter);

/* As interface_find(), but refuses if the filter has followed its interface elsewhere. */
int hooks_find_interface(const struct filter *filter, struct interface *interface);

/* With MODE_AUTO, it says why and returns 1 where native XDP is not to be had. */
int hooks_attach_xdp(struct filter *filter, const struct interface *interface, enum mode mode,
		     int stub_fd);
int hooks_attach_tc(struct filter *filter, const struct interface *interface, enum hook hook,
		    int stub_fd);
int hooks_detach(struct filter *filter, unsigned int hooks);
