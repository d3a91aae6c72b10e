/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The networks that this machine is directly connected to. */
#pragma once

#include "base/address.h"
#include "base/memory.h"

/* Appends the subnet of each of this machine's addresses to an array of struct span. */
int find_connected_networks(struct array *networks);
