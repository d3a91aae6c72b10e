/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The fields of struct counters, by number. */
#pragma once

#include "base/common.h"
#include "maps.h"

#define COUNTER_FIELDS (sizeof(struct counters) / sizeof(__u64))
/* The first fields are each verdict's packets and bytes. */
#define VERDICT_FIELDS 8

const char *counter_name(size_t field);
const char *counter_help(size_t field);
uint64_t counter_value(const struct counters *totals, size_t field);
