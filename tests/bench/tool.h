/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the benchmark's small tools share. Each exits at its first error. */
#pragma once

#include <bpf/libbpf.h>

/* Returns @result, or exits if it is a negative errno. */
int must(int result, const char *action);
void *must_allocate(size_t count, size_t size);
const void *map_records(const char *path, size_t record_size, size_t *count);
/* Pins @program as @folder/@name, which also keeps its maps alive. */
void pin_program(struct bpf_program *program, const char *folder, const char *name);
