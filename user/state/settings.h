/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a generation's programs are told when they load. */
#pragma once

#include "state/state.h"

/* All but what depends on the interface and its hooks. */
int settings_make(struct settings *settings, const struct state *state);
