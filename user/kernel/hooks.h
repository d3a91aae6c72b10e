/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The stubs on an interface's hooks. A set of hooks has a bit for each enum hook. */
#pragma once

#include "base/text.h"
#include "kernel/filter.h"
#include "kernel/interface.h"

#define ALL_HOOKS ((1U << HOOK_COUNT) - 1)

/* Where incoming packets meet the address lists. The numbers are saved. */
enum mode {
	MODE_AUTO,
	MODE_NATIVE,
	MODE_GENERIC,
	MODE_TC,
	MODE_COUNT,
};

const char *mode_name(enum mode mode);
const char *hook_name(enum hook hook);

/* The hooks that hold the filter's stubs, on the interface that now has its name. */
unsigned int hooks_attached(const struct filter *filter);

/* Whether a stub is attached at all, even to an interface that has been renamed or moved. */
bool hooks_alive(const struct filter *filter);

/* Whether a whole filter runs on every hook that it needs. */
bool hooks_enforcing(const struct filter *filter);

/* How the XDP stub is attached; MODE_TC if it is not. */
enum mode hooks_xdp_mode(const struct filter *filter);

/* The live generation's mode, and the same in words, such as "native XDP and TC". */
enum mode hooks_mode(const struct filter *filter);
struct short_text hooks_text(const struct filter *filter);

/* As interface_find(), but refuses if the filter has followed its interface elsewhere. */
int hooks_find_interface(const struct filter *filter, struct interface *interface);

/* With MODE_AUTO, it says why and returns 1 where native XDP is not to be had. */
int hooks_attach_xdp(struct filter *filter, const struct interface *interface, enum mode mode,
		     int stub_fd);
int hooks_detach(struct filter *filter, unsigned int hooks);
