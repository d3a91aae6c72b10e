/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Questions about any BPF map, and mapping one into memory. */
#pragma once

#include <linux/bpf.h>

#include "base/memory.h"

int map_inspect(int fd, struct bpf_map_info *info);

/* 0 if `fd` is negative, and negative if the kernel would not say. */
int map_id(int fd);

/* A descriptor for the map in one slot of an array of maps; negative if that is empty. */
int map_inner(int outer_fd, uint32_t slot);

/* Maps all of an array that was made mappable. */
int map_view(int fd, bool writable, struct array *view);
void map_unview(struct array *view);

/* 1 if either side of an array of programs is filled, 0 if neither is, or an error. */
int map_has_program(int dispatch_fd);

/* The kernel memory that it holds; 0 if there is no such map. */
uint64_t map_bytes(int fd);
