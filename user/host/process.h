/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reading what /proc says about a process. */
#pragma once

#include "base/common.h"

/* Stands for this process. Its own id may mean another where /proc is another namespace's. */
#define OWN_PID 0

/*
 * What follows `prefix` in the first record of /proc/PID/`file` that starts with it, to be freed;
 * NULL if none does.
 */
char *process_field(long pid, const char *file, int separator, const char *prefix);
