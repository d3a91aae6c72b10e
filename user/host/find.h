/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A finder for each kind of lifeline. Each appends addresses to an array of struct span. */
#pragma once

#include "base/address.h"
#include "base/memory.h"

int find_gateways(struct array *found);
int find_resolvers(struct array *found);
int find_ssh_clients(struct array *found);
