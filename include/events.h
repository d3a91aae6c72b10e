/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a program reports about a match, if its settings ask for that. */
#pragma once

#include "subject.h"

/* From MATCH_DNS on, in the order of their counters. */
enum match_kind {
	MATCH_ADDRESS,
	MATCH_DNS,
	MATCH_TLS,
	MATCH_QUIC,
	MATCH_HTTP,
};

struct event {
	__u32 kind;
	__u32 tag;
};

struct address_event {
	struct event head;
	__u32 length;
	__u8 source[16];
};

struct name_event {
	struct event head;
	struct subject subject;
};
