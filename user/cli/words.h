/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Operands, where "-" stands for each line of standard input that is not blank. */
#pragma once

#include "base/memory.h"

/* The text ends with a NUL, and one from standard input may hold more. An error stops the visit. */
typedef int (*word_fn)(void *context, const char *text, size_t length);

int words_visit(const struct array *words, word_fn visit, void *context);
