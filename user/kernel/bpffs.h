/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The file system that keeps a filter alive after the command exits. */
#pragma once

#include "base/common.h"

/* The folder that holds one folder of pins for each interface. */
const char *bpffs_root(void);

/* Fails where running filters would be hidden from this process, as under `ip netns exec`. */
int bpffs_check_visible(void);

/* Mounts bpffs if that is needed and safe, and fails where pins would not outlast this process. */
int bpffs_prepare(void);
