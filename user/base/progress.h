/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One status line on standard error, while a command is slow and a person is watching. */
#pragma once

#include "base/common.h"

/* Redraws the line: at once for a new `format`, else a few times a second. The text is escaped. */
void progress(const char *format, ...) __printf(1, 2);

/* say() and warn() do this by themselves. */
void progress_wipe(void);
