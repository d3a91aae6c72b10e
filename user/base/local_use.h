/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The address blocks that are not routed on the Internet: private, loopback, link and multicast. */
#pragma once

#include "base/address.h"

#define LOCAL_USE_BLOCKS 13

struct span local_use_block(size_t at);
bool is_local_use(const struct span *span);
