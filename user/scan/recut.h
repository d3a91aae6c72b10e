/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A test run takes less than a page, but a capture made with offloads has frames of up to 64 KiB.
 * Such a TCP frame is cut into the segments that were on the wire; any other is cut short.
 */
#pragma once

#include "scan/capture.h"

int recut(const uint8_t *frame, size_t length, uint64_t number, frame_fn visit, void *context);
