/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#pragma once

#include "maps.h"

/* For each side, the program that a TC stub jumps to, and then the one that it jumps to in turn. */
struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 2 * TC_SECOND_PROGRAM);
	__type(key, __u32);
	__type(value, __u32);
} tc_dispatch SEC(".maps");
