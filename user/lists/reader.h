/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From the bytes of one list to its entries. */
#pragma once

#include "snapshot/list.h"

/* Fills `list`, whose name is already set, and reports bad lines. */
int list_read(struct list *list, FILE *file);
