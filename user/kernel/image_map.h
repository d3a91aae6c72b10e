/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* An image as a BPF map. */
#pragma once

#include "base/memory.h"
#include "image.h"

/* Returns the descriptor of a frozen map that holds a copy of the image. */
int image_map_create(const struct image *image, size_t bytes);

/* Maps a live image for reading. Silent only about -ENOENT. */
int image_map_view(uint32_t id, struct array *view);
