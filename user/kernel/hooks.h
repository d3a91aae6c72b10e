/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Attaching the stubs to an interface. */
#pragma once

#include "base/text.h"
#include "kernel/filter.h"

/* The numbers are saved. */
enum mode {
	MODE_AUTO,
	MODE_NATIVE,
	MODE_GENERIC,
	MODE_COUNT,
};

const char *mode_name(enum mode mode);

struct interface {
	unsigned int index;
	bool raw_ip;
	bool loopback;
};

/* The interface that has the filter's name. */
int interface_find(const struct filter *filter, struct interface *interface);

/* Where the kernel has the filter attached, or 0. The index is one of the filter's namespace. */
unsigned int hooks_ifindex(const struct filter *filter);

/* Whether a whole filter runs on the interface that now has its name. */
bool hooks_have_xdp(const struct filter *filter);

/* The same, with every TC hook that it needs. */
bool hooks_enforcing(const struct filter *filter);

/* The mode that the kernel reports for an attached filter. */
enum mode hooks_mode(const struct filter *filter);

/* Such as "native XDP and TC". */
struct short_text hooks_text(const struct filter *filter);

/* Whether hooks_attach() would have to change anything. */
bool hooks_need_attaching(const struct filter *filter, enum mode mode);

/* Attaches the stub, or moves it to another mode. On failure an attached filter stays attached. */
int hooks_attach(struct filter *filter, const struct interface *interface, enum mode mode,
		 int stub_fd);

/* Detaches from XDP and TC. */
int hooks_detach(struct filter *filter);
