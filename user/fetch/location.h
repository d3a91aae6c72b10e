/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A location is a path or a URL, as the user wrote it. */
#pragma once

#include "base/common.h"

static inline bool is_url(const char *location)
{
	return !strncasecmp(location, "http://", 7) || !strncasecmp(location, "https://", 8);
}

/* The location with whatever could be a credential masked. To be freed. */
char *location_public_name(const char *location);
