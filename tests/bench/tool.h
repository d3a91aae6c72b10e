/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the benchmark's small tools share. Each exits at its first error. */
#pragma once

#include <stddef.h>

/* Returns @result, or exits if it is a negative errno. */
int must(int result, const char *action);
void *must_allocate(size_t count, size_t size);
const void *map_records(const char *path, size_t record_size, size_t *count);

/* Sorts the values. */
double median(double *values, size_t count);
