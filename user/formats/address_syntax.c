// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "formats/address_syntax.h"

#include <arpa/inet.h>

/* Up to `max_digits` digits. Zero-padded numbers are decimal. */
static inline const char *scan_number(const char *text, int max_digits, uint32_t *number)
{
	const char *start = text;

	for (*number = 0; is_digit(*text); text++)
		*number = *number * 10 + (*text - '0');
	return text > start && text - start <= max_digits ? text : NULL;
}

static const char *scan_ipv4(const char *text, struct span *span)
{
	uint32_t address = 0, octet;

	for (int at = 0; at < 4; at++) {
		if (at && *text++ != '.')
			return NULL;
		text = scan_number(text, 3, &octet);
		if (!text || octet > 255)
			return NULL;
		address = address << 8 | octet;
	}
	*span = (struct span){ address, address, IPV4 };
	return text;
}

static const char *scan_ipv6(const char *text, struct span *span)
{
	size_t length = strspn(text, "0123456789abcdefABCDEF:.");
	char copy[INET6_ADDRSTRLEN];
	struct in6_addr address;

	if (length >= sizeof(copy) || !memchr(text, ':', length))
		return NULL;
	*(char *)mempcpy(copy, text, length) = '\0';
	if (inet_pton(AF_INET6, copy, &address) != 1)
		return NULL;
	/* Logs of dual-stack servers write IPv4 peers as ::ffff:192.0.2.1. */
	*span = span_of_bytes(IPV6, &address, text[length] != '/');
	return text + length;
}

const char *scan_address(const char *text, struct span *span)
{
	return scan_ipv4(text, span) ?: scan_ipv6(text, span);
}

bool parse_address(const char *text, struct span *span)
{
	text = scan_address(text, span);
	return text && !*text;
}

int netmask_length(uint32_t mask)
{
	int length = __builtin_popcount(mask);

	return mask == (uint32_t)~low_bits(32 - length) ? length : -1;
}

const char not_a_network[] =
	"the address does not start a network of that length; write ADDRESS/LENGTH if one is meant";

static const char *scan_prefix(const char *text, bool written_as_ipv6, struct span *span,
			       const char **problem)
{
	struct span mask;
	const char *end = span->family == IPV4 ? scan_ipv4(text, &mask) : NULL;
	uint32_t length;

	if (end) {
		length = MAX(netmask_length(mask.first), 0);
		if (netmask_length(mask.first) < 0)
			*problem =
				"not a netmask; its one bits must come first, as in 255.255.255.0";
	} else if (!(end = scan_number(text, 3, &length)) || *end == '/' || *end == '.' ||
		   *end > '@') {
		return NULL;
	} else if (length > (written_as_ipv6 ? 128 : 32)) {
		*problem = written_as_ipv6 ? "prefix too long; IPv6 takes 0 to 128" :
					     "prefix too long; IPv4 takes 0 to 32";
	}
	/* A network written as ::ffff:192.0.2.0/120. Bogon lists have wider ones, and mean IPv6. */
	if (span->family == IPV6 && length >= 112 && span->first >> 32 == 0xffff) {
		*span = (struct span){ .first = (uint32_t)span->first, .family = IPV4 };
		length -= 96;
	}
	*span = span_of_prefix(span->family, span->first,
			       MIN((int)length, family_bits(span->family)));
	return *problem ? NULL : end;
}

static const char *scan_range_end(const char *text, const char *first_end, struct span *span,
				  const char **problem)
{
	struct span last;
	const char *end = scan_address(text, &last);

	/* "192.0.2.1 - 5 tries" is a remark; "192.0.2.1-5" and "192.0.2.1 - 192.0.2" are not. */
	if (!end && (!is_digit(*text) || (*first_end != '-' && text[count_digits(text)] == ' ')))
		return first_end;
	if (!end)
		*problem = "a range needs a whole address at each end";
	else if (last.family != span->family)
		*problem = "a range cannot mix IPv4 and IPv6";
	else if (last.first < span->first)
		*problem = "the range is reversed; write its lower address first";
	else
		span->last = last.first;
	return *problem ? NULL : end;
}

/* "192.0.2.9 / 3 tries" is more likely a remark than an eighth of all addresses. */
static const char *scan_spaced_prefix(const char *text, bool written_as_ipv6, struct span *span,
				      const char **problem)
{
	u128 written = span->first;
	const char *end = scan_prefix(text, written_as_ipv6, span, problem);

	if (end && span->first != written && !memchr(text, '.', end - text))
		*problem = not_a_network;
	return *problem ? NULL : end;
}

/* Word processors turn a range's hyphen into an en dash, but one also starts many a remark. */
static bool is_dashed_end(const char *text)
{
	struct span last;

	if (!starts_with(text, EN_DASH))
		return false;
	text = scan_address(skip_blanks(text + strlen(EN_DASH)), &last);
	return text && (*text == '\t' || strchr(",;#|\"", *skip_blanks(text)));
}

const char *scan_span(const char *text, struct span *span, const char **problem)
{
	const char *end = scan_address(text, span), *next;

	*problem = NULL;
	if (!end || !*end)
		return end;
	next = skip_blanks(end);
	if (*end == '/')
		return scan_prefix(skip_blanks(end + 1), memchr(text, ':', end - text), span,
				   problem);
	if (*next == '/' && is_digit(*skip_blanks(next + 1)))
		return scan_spaced_prefix(skip_blanks(next + 1), memchr(text, ':', end - text),
					  span, problem);
	if (*next == '-')
		return scan_range_end(skip_blanks(next + 1), end, span, problem);
	if (is_dashed_end(next))
		return scan_range_end(skip_blanks(next + strlen(EN_DASH)), end, span, problem);
	return end;
}
