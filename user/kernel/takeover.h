/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Making way for this version's maps where another version pinned its own. */
#pragma once

#include <bpf/libbpf.h>

#include "kernel/filter.h"

/* Unpins what is at `pin` if it has another shape than `map`. Running programs keep the old one. */
int takeover_make_way(struct filter *filter, enum pin pin, const struct bpf_map *map);
