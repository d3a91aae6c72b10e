// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/address.h"

#include <arpa/inet.h>

#define MAPPED_IPV4_PREFIX 0xffff

struct span span_of_bytes(enum family family, const void *bytes, bool unmap)
{
	u128 address = 0;

	for (int at = 0; at < family_bits(family) / 8; at++)
		address = address << 8 | ((const uint8_t *)bytes)[at];
	if (unmap && address >> 32 == MAPPED_IPV4_PREFIX)
		return span_of_prefix(IPV4, (uint32_t)address, 32);
	return span_of_prefix(family, address, family_bits(family));
}

bool span_of_sockaddr(const struct sockaddr *address, struct span *span)
{
	if (address && address->sa_family == AF_INET)
		*span = span_of_bytes(IPV4, &((const struct sockaddr_in *)address)->sin_addr, true);
	else if (address && address->sa_family == AF_INET6)
		*span = span_of_bytes(IPV6, &((const struct sockaddr_in6 *)address)->sin6_addr,
				      true);
	else
		return false;
	return true;
}

void address_to_bytes(enum family family, u128 address, uint8_t *bytes)
{
	for (int at = family_bits(family) / 8; at--; address >>= 8)
		bytes[at] = (uint8_t)address;
}

int span_prefix_length(const struct span *span)
{
	u128 rest = span->last - span->first;

	if (rest & (rest + 1) || span->first & rest)
		return -1;
	return family_bits(span->family) - __builtin_popcountll(rest >> 64) -
	       __builtin_popcountll((uint64_t)rest);
}

/* Returns the end of the text. */
static char *put_address(char *out, enum family family, u128 address)
{
	uint8_t bytes[16];

	address_to_bytes(family, address, bytes);
	if (family == IPV6) {
		inet_ntop(AF_INET6, bytes, out, INET6_ADDRSTRLEN);
		return out + strlen(out);
	}
	/* inet_ntop() goes through sprintf(), which would be most of a bulk query's time. */
	for (int at = 0; at < 4; at++) {
		if (bytes[at] >= 100)
			*out++ = (char)('0' + bytes[at] / 100);
		if (bytes[at] >= 10)
			*out++ = (char)('0' + bytes[at] / 10 % 10);
		*out++ = (char)('0' + bytes[at] % 10);
		*out++ = at < 3 ? '.' : '\0';
	}
	return out - 1;
}

struct short_text span_text(const struct span *span)
{
	struct short_text result;
	char *out = put_address(result.text, span->family, span->first);
	int length = span_prefix_length(span);

	if (length < 0) {
		*out++ = '-';
		put_address(out, span->family, span->last);
	} else if (span->first != span->last) {
		snprintf(out, sizeof("/128"), "/%hhu", (uint8_t)length);
	}
	return result;
}
