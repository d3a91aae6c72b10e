/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Values of the maps that outlive a reload. bpftool prints these field names. */
#pragma once

#include "image.h"

/* Every packet has one of the four verdicts. The other fields count passed packets again. */
struct counters {
	__u64 passed_packets;
	__u64 passed_bytes;
	__u64 dropped_packets;
	__u64 dropped_bytes;
	__u64 flagged_packets;
	__u64 flagged_bytes;
	__u64 allowed_packets;
	__u64 allowed_bytes;
	__u64 bloom_false_positives;
	__u64 unreadable_packets;
	__u64 exempt_packets; /* not IP, or control traffic from a listed source */
};

#define LIST_SLOTS 256
#define APPROXIMATE_SLOT (LIST_SLOTS - 1)

struct list_hits {
	__u64 packets;
	__u64 bytes;
	char name[48]; /* the end of the list's name, for readers of bpftool's output */
};

/* Writing this value commits a generation. Packets read `side` alone. */
struct control {
	__u32 side;
	__u32 image_id;
	__u64 generation;
	__u64 netns_cookie;
	/* The counters at the commit, to observe this generation's false-positive rate. */
	__u64 unlisted_before;
	__u64 false_positives_before;
};

/* The program array holds each hook's program twice: the live side and the next one. */
enum hook {
	HOOK_XDP,
};

#define DISPATCH_SLOT(hook, side) ((hook)*2 + (side))

/* Fixed when a generation's programs load, so the verifier deletes what is off. */
struct settings {
	__u8 raw_ip;   /* frames have no Ethernet header */
	__u8 main_tag; /* a drop list that has nearly all the addresses, or TAG_NONE */
	__u8 main_slot;
	__u8 list_slots[TAG_COUNT];
};
