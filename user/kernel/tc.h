/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Attaching the stubs at TC: by tcx link where the kernel has that (6.6), else under clsact. */
#pragma once

#include "kernel/filter.h"

/* 1, 0 or an error. */
int tc_is_attached(const struct filter *filter, unsigned int ifindex, enum hook hook);
int tc_attach(struct filter *filter, unsigned int ifindex, enum hook hook, int stub_fd);

/* `ifindex` is 0 if the interface is out of reach. */
int tc_detach(struct filter *filter, unsigned int ifindex, enum hook hook);
