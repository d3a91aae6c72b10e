/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What status and stats share: one section, or one JSON object, for each interface. */
#pragma once

#include "cli/arguments.h"
#include "cli/report.h"

/* Adds to `object` or, if that is NULL, prints text. */
typedef int (*show_fn)(const struct filter *filter, const struct state *state, cJSON *object);

enum exit_status show_interfaces(const struct arguments *arguments, show_fn show);
