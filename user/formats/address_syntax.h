/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Addresses, CIDRs, netmasks and ranges as lists write them. */
#pragma once

#include "base/address.h"
#include "formats/words.h"

/*
 * Each scanner reads a prefix of NUL-terminated text and returns where it stopped, or NULL if the
 * text does not start with such a thing. The caller judges what follows.
 */
const char *scan_address(const char *text, struct span *span);

/* Sets `*problem` where the text starts with an address and then goes wrong. */
const char *scan_span(const char *text, struct span *span, const char **problem);

/* -1 if the IPv4 address is not a netmask. */
int netmask_length(uint32_t mask);

/* Whether the whole text is one address. */
bool parse_address(const char *text, struct span *span);

/* Unspecified or loopback: where a hosts file or a DNS zone sends a name to block it. */
static inline bool is_sink(const struct span *address)
{
	if (address->family == IPV6)
		return address->first <= 1;
	return !address->first || address->first >> 24 == 127;
}

static inline bool is_sink_text(const char *text)
{
	struct span address;

	return parse_address(text, &address) && is_sink(&address);
}

/* The cause given for a number after an address that may or may not be its prefix length. */
extern const char not_a_network[];
