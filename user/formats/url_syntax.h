/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* URLs, canonicalised the Safe Browsing way, without scheme, user, port or fragment. */
#pragma once

#include "base/common.h"
#include "subject.h"

/* The length of a leading "scheme://", or 0. */
size_t url_scheme_length(const char *text, size_t length);

/* The scheme may be missing. Returns what is wrong, or NULL. */
const char *parse_url(const char *text, size_t length, struct subject *subject);

static inline bool subject_is_root(const struct subject *subject)
{
	return subject->end == subject->host_end + 1;
}

/* Canonical text with the bytes that a URL cannot show escaped again. To be freed. */
char *url_printable(const void *text, size_t length);
