/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One interface's lasting kernel objects, and their pins. */
#pragma once

#include <linux/bpf.h>
#include <net/if.h>

#include "base/common.h"
#include "maps.h"

/* A map is pinned under the name that the BPF source gives it. */
enum pin {
	/* Every filter has these. */
	PIN_CONTROL,
	PIN_DISPATCH,
	PIN_TC_DISPATCH,
	PIN_COUNTERS,
	PIN_LIST_HITS,
	/* Only one that reads names has these. */
	PIN_FLOWS_IN,
	PIN_FLOWS_OUT,
	PIN_FLOW_TEXTS,
	PIN_SERVERS,
	PIN_SCRATCH,
	PIN_QUIC_SCRATCH,
	PIN_EVENTS,
	/* Links. */
	PIN_TC_INGRESS,
	PIN_TC_EGRESS,
	PIN_XDP_LINK,
	PIN_COUNT,
};

struct filter {
	char name[IF_NAMESIZE];
	char *directory;	/* empty for a private filter, whose objects are not pinned */
	int fds[PIN_COUNT];	/* negative where there is no such object */
	struct control control; /* all zero before the first commit */
};

#define __cleanup_filter __cleanup(filter_close)

const char *pin_name(enum pin pin);
bool is_interface_name(const char *name);

/* Opens whatever is pinned for the interface, which may be nothing. */
int filter_open(struct filter *filter, const char *name);
struct filter filter_private(void);
void filter_close(struct filter *filter);

/* Whether the pins belong to an interface of this name in another network namespace. */
bool filter_is_foreign(const struct filter *filter);

/* Whether every map is pinned and the live side has its program. */
bool filter_is_whole(const struct filter *filter);

/* The interface and program of a link. All zero if there is no link; no interface if that has gone.
 */
struct bpf_link_info filter_link_info(const struct filter *filter, enum pin pin);

/* Detaches a link at once; removing its pin alone would do that later, from a work queue. */
int filter_unlink(struct filter *filter, enum pin pin);

/* Takes `fd` over and pins it. */
int filter_pin(struct filter *filter, enum pin pin, int fd);
int filter_unpin(struct filter *filter, enum pin pin);

/* Removes every pin, which frees the objects. */
int filter_remove(struct filter *filter);

/* Makes `control` the live one, in one system call. */
int filter_commit(struct filter *filter, struct control control);

/* Kernel memory held by the filter's maps. */
uint64_t filter_kernel_bytes(const struct filter *filter);

/* Turns a pin folder's name back into an interface's, in place. */
void filter_unescape_name(char *name);
