/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a program reports about a match, while someone is watching. */
#pragma once

#include "subject.h"

/* One direction of a connection, as one hook sees it. An IPv4 address is IPv4-mapped. */
struct flow_key {
	__be64 source[2];
	__be64 destination[2];
	__be16 source_port;
	__be16 destination_port;
	__u8 protocol;
	__u8 egress;
	__u16 connection; /* tells QUIC connections apart; else 0 */
};

enum match_kind {
	MATCH_ADDRESS,
	MATCH_DNS,
	MATCH_TLS,
	MATCH_QUIC,
	MATCH_HTTP,
};

struct event {
	struct flow_key flow;
	__u32 generation; /* the low half of it, which says whose slot this is */
	__u32 weight;	  /* how many matches it stands for */
	__u8 kind;
	__u8 action;
	__u8 slot;
	__u8 ipv6;
	__u32 padding;
};

/* Sent only as far as the subject's text goes. */
struct name_event {
	struct event head;
	struct subject subject;
};
