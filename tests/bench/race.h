/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Alternating pinned programs under a driver program, at either hook. */
#pragma once

#include <linux/types.h>
#include <stddef.h>

#include "round.h"

/* A loaded driver. */
struct track {
	int drive_fd, empty_fd, contestant_map_fd;
	struct round *round;
	const void *frame;
	size_t frame_bytes;
	__u32 inputs; /* how many packets it takes to use every prepared input once */
};

/*
 * Prints, for the empty program and then for each pin: gross ns a packet, packets sent, packets
 * dropped, packets passed. Mode "time" alternates the programs and takes medians; "count" sends
 * every input to each, once.
 */
void race_run(const struct track *track, const char *mode, char **pins, int pin_count);
