/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One interface's lasting kernel objects, and their pins. */
#pragma once

#include <net/if.h>

#include "kernel/map.h"
#include "kernel/mode.h"
#include "kernel/pins.h"
#include "maps.h"

/* A set of hooks has a bit for each enum hook. */
#define XDP_HOOK (1U << HOOK_XDP)
#define TC_HOOKS (1U << TC_INGRESS | 1U << TC_EGRESS)
#define ALL_HOOKS (XDP_HOOK | TC_HOOKS)

/* What the kernel has on the hooks: see hooks_survey(). */
struct attachment {
	unsigned int hooks; /* those with our stubs, on the interface that now has the name */
	enum mode xdp_mode; /* MODE_TC if there is no XDP stub */
	bool is_alive;	    /* the survey met a stub, if only on a renamed or moved interface */
};

struct filter {
	char name[IF_NAMESIZE];
	char *directory;	/* empty for a private filter, whose objects are not pinned */
	int fds[PIN_COUNT];	/* negative where there is no such object */
	struct control control; /* all zero before the first commit */
	struct attachment attached;
	bool is_foreign;
	bool is_whole;
};

#define __cleanup_filter __cleanup(filter_close)

/* Opens whatever is pinned for the interface, which may be nothing. Most want filter_open(). */
int filter_open_pins(struct filter *filter, const char *name);
int filter_open_shared(struct filter *filter); /* only what all interfaces share */
struct filter filter_private(void);
void filter_close(struct filter *filter);

/* Whether the pins belong to an interface of this name in another network namespace. */
static inline bool filter_is_foreign(const struct filter *filter)
{
	return filter->is_foreign;
}

/* Whether, when it was opened, every map was pinned and the live side had its programs. */
static inline bool filter_is_whole(const struct filter *filter)
{
	return filter->is_whole;
}

/* All zero if there is no link, and with no interface if that has gone. */
int filter_inspect_link(const struct filter *filter, enum pin pin, struct bpf_link_info *info);

/* Detaches a link at once; removing its pin alone would do that later, from a work queue. */
int filter_unlink(struct filter *filter, enum pin pin);

/* Takes `fd` over and pins it. */
int filter_pin(struct filter *filter, enum pin pin, int fd);

/* The same, but `fd` stays the caller's. */
int filter_pin_copy(struct filter *filter, enum pin pin, int fd);
int filter_unpin(struct filter *filter, enum pin pin);
int filter_unpin_range(struct filter *filter, enum pin first, enum pin last);

/* Removes every pin, which frees the objects. The shared ones go with the last filter. */
int filter_remove(struct filter *filter);

/* Makes `control` the live one, in one system call. */
int filter_commit(struct filter *filter, struct control control);

/* Maps the shared struct live, and refuses that of another version. */
int filter_view_live(const struct filter *filter, struct array *view);

/* Kernel memory held by the filter's maps, without the bans that all filters share. */
uint64_t filter_kernel_bytes(const struct filter *filter);
