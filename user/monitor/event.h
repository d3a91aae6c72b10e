/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a reported match says, in the forms that commands print. */
#pragma once

#include "base/address.h"
#include "events.h"

const char *event_kind_name(const struct event *event);
struct span event_source(const struct event *event);
struct span event_destination(const struct event *event);

/* The name or host/path, in printable ASCII and to be freed; NULL for an address match. */
char *event_name(const struct event *event);
