/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Values of the maps that outlive a reload. bpftool prints these field names. */
#pragma once

#include "image.h"

/*
 * Every incoming packet has one of the four verdicts by its address. A request whose name matches
 * adds one more, in either direction. New fields go at the end.
 */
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
	__u64 exempt_packets; /* not IP, or control traffic or a reply from a listed source */
	/* The names read from each protocol, and those of them that were blocked. */
	__u64 dns_names;
	__u64 dns_blocked;
	__u64 tls_names;
	__u64 tls_blocked;
	__u64 quic_names;
	__u64 quic_blocked;
	__u64 http_names;
	__u64 http_blocked;
	__u64 unreadable_names;
	__u64 name_bloom_false_positives;
	__u64 refusals_sent;
	__u64 quic_over_budget;
	__u64 quic_unknown_versions;
};

#define LIST_SLOTS 256
#define APPROXIMATE_SLOT (LIST_SLOTS - 1)
#define BAN_SLOT (LIST_SLOTS - 2)

struct list_hits {
	__u64 packets;
	__u64 bytes;
	char name[48]; /* the end of the list's name, for readers of bpftool's output */
};

/* Writing this value commits a generation. Packets read `side` alone. */
struct control {
	__u32 side;
	__u32 image_id;
	__u32 hooks; /* a bit for each enum hook that the generation needs */
	__u32 ifindex;
	__u32 has_names;
	__u32 has_replies;
	__u64 generation;
	__u64 netns_cookie;
	/* The counters at the commit, to observe this generation's false-positive rate. */
	__u64 unlisted_before;
	__u64 false_positives_before;
	__u64 contacts_id; /* of that map, if it has been kept for as long as `replies` has */
	__u64 reserved[8];
};

_Static_assert(sizeof(struct control) == 128, "the stubs outlive an upgrade, and this with them");

enum hook {
	TC_INGRESS,
	TC_EGRESS,
	HOOK_XDP,
	HOOK_COUNT,
};

#define TC_SECOND_PROGRAM 2 /* added to a side, in the TC program array */

/* One program serves both TC hooks. The stub tells it which one in this word of skb->cb. */
#define CB_EGRESS 4

#define MAX_NEAR_NETWORKS 64

/* In network byte order; IPv4 is IPv4-mapped. */
struct network {
	__u64 address[2];
	__u64 mask[2];
	__u64 broadcast; /* the second half of its broadcast address, or 0 */
};

/* Fixed when a generation's programs load, so the verifier deletes what is off. */
struct settings {
	__u32 generation; /* its low half */
	__u32 mark;
	__u8 side;
	__u8 raw_ip; /* frames have no Ethernet header */
	__u8 loopback;
	__u8 has_xdp;
	__u8 has_names;
	__u8 outbound;
	__u8 allow_replies;
	__u8 silent;
	__u8 scanning; /* report every match, block no name, and spend any time */
	__u8 main_tag; /* a drop list that has nearly all the addresses, or TAG_NONE */
	__u8 main_slot;
	__u8 near_count;
	__u8 knows_contacts; /* every flow in `replies` has its peer in `contacts` */
	__u8 padding[3];
	__u8 list_slots[TAG_COUNT];
	struct network near[MAX_NEAR_NETWORKS]; /* the sources that may be sent a refusal */
};
