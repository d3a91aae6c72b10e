/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* IP addresses as numbers. The two families are separate spaces. */
#pragma once

#include <sys/socket.h>

#include "base/text.h"

typedef unsigned __int128 u128 __attribute__((aligned(8)));

enum family {
	IPV4,
	IPV6,
	FAMILY_COUNT,
};

/* From `first` to `last`, both included. */
struct span {
	u128 first;
	u128 last;
	enum family family;
};

static inline int family_bits(enum family family)
{
	return family == IPV4 ? 32 : 128;
}

static inline u128 low_bits(int count)
{
	return count >= 128 ? ~(u128)0 : ((u128)1 << count) - 1;
}

static inline struct span span_of_prefix(enum family family, u128 address, int length)
{
	u128 rest = low_bits(family_bits(family) - length);

	return (struct span){ .first = address & ~rest, .last = address | rest, .family = family };
}

static inline bool span_covers(const struct span *outer, const struct span *inner)
{
	return outer->family == inner->family && outer->first <= inner->first &&
	       inner->last <= outer->last;
}

/* From network byte order. An IPv4-mapped IPv6 address gives the IPv4 one if `unmap` is set. */
struct span span_of_bytes(enum family family, const void *bytes, bool unmap);
bool span_of_sockaddr(const struct sockaddr *address, struct span *span);

void address_to_bytes(enum family family, u128 address, uint8_t *bytes);

/* -1 if the span is no CIDR. */
int span_prefix_length(const struct span *span);

/* An address, a CIDR or FIRST-LAST: whichever says it in the fewest words. */
struct short_text span_text(const struct span *span);
