/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* URLs, canonicalised the Safe Browsing way, without scheme, user, port or fragment. */
#pragma once

#include "base/common.h"
#include "subject.h"

/* The length of a leading "scheme://", or 0. */
size_t url_scheme_length(const char *text, size_t length);

enum url_place {
	URL_ELSEWHERE,
	URL_IS_SITE,
	URL_IS_PAGE,
};

/* Whether the URL is on that host or below it, and has a path. The scheme may be missing. */
enum url_place url_place_on(const char *url, size_t url_length, const char *host,
			    size_t host_length);

/* The scheme may be missing. Returns what is wrong, or NULL. */
const char *parse_url(const char *text, size_t length, struct subject *subject);

static inline bool subject_is_root(const struct subject *subject)
{
	return subject->end == subject->host_end + 1;
}

/* Canonical text with the bytes that a URL cannot show escaped again. To be freed. */
char *url_printable(const void *text, size_t length);
