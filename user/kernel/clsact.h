/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The stubs as filters under a clsact qdisc, for kernels without tcx. */
#pragma once

#include "kernel/filter.h"

/* 1, 0 or an error. */
int clsact_is_attached(const struct filter *filter, unsigned int ifindex, enum hook hook);
int clsact_attach(const struct filter *filter, unsigned int ifindex, enum hook hook, int stub_fd);

/* Removes our stub or a leftover one. The qdisc stays, since other filters may be under it. */
int clsact_detach(const struct filter *filter, unsigned int ifindex, enum hook hook);
