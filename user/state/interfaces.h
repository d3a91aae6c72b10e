/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The interfaces that bloomxdp knows of. */
#pragma once

#include <net/if.h>

#include "base/memory.h"

struct interface_name {
	char text[IF_NAMESIZE];
};

/* Every interface that has pins or saved state, as a sorted array of struct interface_name. */
struct array state_interfaces(void);
