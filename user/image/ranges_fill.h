/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Laying a step function out as a gate and search trees. */
#pragma once

#include "image/builder.h"

void ranges4_fill(struct builder *builder, struct ranges4 *ranges, const struct array *steps);
void ranges6_fill(struct builder *builder, struct ranges6 *ranges, const struct array *steps);
