/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The objects that a filter pins, and where each is in bpffs. */
#pragma once

#include "base/common.h"

/* Stands for an interface's name, and is too long to be one. */
#define SHARED_FOLDER "shared_by_all_interfaces"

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

/* The pins below this are maps, and the rest are links. */
#define MAP_PINS PIN_TC_INGRESS

const char *pin_name(enum pin pin);
bool pin_is_shared(enum pin pin);

/* The folder of an interface's pins, to be freed. */
char *pins_folder(const char *name);

/* Turns such a folder's name back into the interface's, in place. */
void pins_unescape_name(char *name);
