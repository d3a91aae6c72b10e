/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The addresses without which this machine could not be reached or repaired. */
#pragma once

#include "image/sparing.h"

/* An array of struct hole. Where no lifeline of a kind is found, those in `saved` stand in. */
int lifelines_find(struct array *lifelines, const struct array *saved);
