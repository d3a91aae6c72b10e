/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The kernel's bans. A ban that stays is enforced throughout an update. */
#pragma once

#include "kernel/ban_filter.h"

/* `old` is what the kernel has, or NULL if that is not known. */
int ban_table_update(struct filter *shared, struct live *live, const struct array *old,
		     const struct array *new);
