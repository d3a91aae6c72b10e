/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Attaching the stub at XDP, by link. */
#pragma once

#include "kernel/filter.h"
#include "kernel/interface.h"

/* How the stub is attached to that interface: an enum mode, MODE_TC if it is not, or an error. */
int xdp_attached_mode(const struct filter *filter, unsigned int ifindex);

/* With MODE_AUTO, it says why and returns 1 where native XDP is not to be had. */
int xdp_attach(struct filter *filter, const struct interface *interface, enum mode mode,
	       int stub_fd);
