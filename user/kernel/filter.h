/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One interface's lasting kernel objects, and their pins. */
#pragma once

#include <linux/bpf.h>
#include <net/if.h>

#include "base/memory.h"
#include "maps.h"

/* A map is pinned under the name that the BPF source gives it. */
enum pin {
	/* Every filter has these. The first six are shared by all interfaces. */
	PIN_LIVE,
	PIN_BAN_HOSTS,
	PIN_BAN_TABLE,
	PIN_BAN_FILTERS,
	PIN_WATCHER_RINGS,
	PIN_SAMPLERS,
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
	PIN_REPLIES,
	PIN_CONTACTS,
	PIN_OLD_COUNTERS, /* another version's, until they have been carried over */
	PIN_BAN_COUNTS,	  /* shared, and only for user space */
	/* Links, in the order of enum hook. */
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
int filter_open_shared(struct filter *filter); /* only what all interfaces share */
struct filter filter_private(void);
void filter_close(struct filter *filter);

/* Whether the pins belong to an interface of this name in another network namespace. */
bool filter_is_foreign(const struct filter *filter);

/* Whether every map is pinned and the live side has its programs. */
bool filter_is_whole(const struct filter *filter);

/* The interface and program of a link. All zero if there is no link; no interface if that has gone.
 */
struct bpf_link_info filter_link_info(const struct filter *filter, enum pin pin);

/* Detaches a link at once; removing its pin alone would do that later, from a work queue. */
int filter_unlink(struct filter *filter, enum pin pin);

/* Takes `fd` over and pins it. */
int filter_pin(struct filter *filter, enum pin pin, int fd);
int filter_unpin(struct filter *filter, enum pin pin);

/* Removes every pin, which frees the objects. The shared ones go with the last filter. */
int filter_remove(struct filter *filter);

/* Makes `control` the live one, in one system call. */
int filter_commit(struct filter *filter, struct control control);

struct bpf_map_info map_info(int fd);

/* A descriptor for the map in one slot of an array of maps; negative if that is empty. */
int map_inner(int outer_fd, uint32_t slot);

/* Maps all of an array that was made mappable. */
int map_view(int fd, bool writable, struct array *view);
void map_unview(struct array *view);

/* Maps the shared struct live, and refuses that of another version. */
int filter_view_live(const struct filter *filter, struct array *view);

/* Kernel memory held by the filter's maps, without the bans that all filters share. */
uint64_t filter_kernel_bytes(const struct filter *filter);

/* Turns a pin folder's name back into an interface's, in place. */
void filter_unescape_name(char *name);
