/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* An address, name or URL that a user asks about. */
#pragma once

#include "base/address.h"
#include "subject.h"

/* A URL whose host is an address has both parts, and invalid text has neither. */
struct query {
	bool has_address;
	bool has_subject;
	struct span address;
	struct subject subject;
};

void query_parse(struct query *query, const char *text, size_t length);
