/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One interface's lasting kernel objects, and their pins. */
#pragma once

#include <net/if.h>

#include "base/common.h"
#include "maps.h"

enum pin {
	PIN_CONTROL,
	PIN_DISPATCH,
	PIN_COUNTERS,
	PIN_LIST_HITS,
	PIN_XDP_LINK,
	PIN_COUNT,
};

struct filter {
	char name[IF_NAMESIZE];
	char *directory;
	int fds[PIN_COUNT];	/* negative where there is no such object */
	struct control control; /* all zero before the first commit */
};

#define __cleanup_filter __cleanup(filter_close)

bool is_interface_name(const char *name);

/* Opens whatever is pinned for the interface, which may be nothing. */
int filter_open(struct filter *filter, const char *name);
void filter_close(struct filter *filter);

/* Whether the pins belong to an interface of this name in another network namespace. */
bool filter_is_foreign(const struct filter *filter);

/* Whether every map is pinned and the live side has its program. */
bool filter_is_whole(const struct filter *filter);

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
