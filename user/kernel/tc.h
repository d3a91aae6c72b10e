/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Attaching the stubs at TC: by tcx link where the kernel has that (6.6), else under clsact. */
#pragma once

#include "kernel/filter.h"

/* A set of hooks has a bit for each enum tc_hook. */
#define ALL_TC_HOOKS ((1U << TC_HOOK_COUNT) - 1)

unsigned int tc_attached(const struct filter *filter, unsigned int ifindex);

/* Attaches those of `hooks` that are not attached yet. */
int tc_attach(struct filter *filter, unsigned int ifindex, unsigned int hooks,
	      const int stub_fds[TC_HOOK_COUNT]);

/* `ifindex` is 0 if the interface has gone. */
int tc_detach(struct filter *filter, unsigned int ifindex, unsigned int hooks);
