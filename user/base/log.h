/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Lines for people. All of them are escaped, since they quote lists and file names. */
#pragma once

#include "base/common.h"

/* One line on standard output. */
void say(const char *format, ...) __printf(1, 2);

/* Part of a line on standard output. */
void put_escaped(const char *text, size_t length);

/* One line on standard error. */
void warn(const char *format, ...) __printf(1, 2);

/* Reports a failure and gives the negative errno back, so that both fit one statement. */
#define fail(error, ...) (warn(__VA_ARGS__), (error))

/* The same for errno, whose text ends the line. */
#define fail_errno(...) negative(warn_errno(__VA_ARGS__))

int warn_errno(const char *format, ...) __printf(1, 2);

static inline int negative(int error)
{
	return error > 0 ? -error : -EIO;
}
