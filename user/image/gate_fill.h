/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Building the bitmap that keeps most addresses from searching the ranges. */
#pragma once

#include "base/memory.h"
#include "image/builder.h"

/* `steps` is an array of struct step. False if the image is full. */
bool gate4_fill(struct builder *builder, struct gate *gate, const struct array *steps);
bool gate6_fill(struct builder *builder, struct gate *gate, const struct array *steps);
