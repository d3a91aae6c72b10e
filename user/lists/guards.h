/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Changes to a list that are more often an accident at its publisher than meant. */
#pragma once

#include "fetch/input.h"
#include "snapshot/list.h"

bool guard_shrinking(uint64_t before, uint64_t after, struct failure *failure);
bool guard_update(const struct list *old, const struct list *new, struct failure *failure);
