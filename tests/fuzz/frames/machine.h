/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The real TC programs, run in user space. */
#pragma once

#include "maps.h"

enum fate {
	FATE_PASSED,
	FATE_DROPPED,
	FATE_ANSWERED,
};

struct arrival {
	const __u8 *bytes;
	__u32 length;
	__u32 first_buffer; /* at most this much can be read in place */
	__u32 gso_size;
	bool egress;
	bool forwarded;
};

/* Forgets every flow and count. */
void machine_start(const struct image *image, const struct settings *chosen, bool watched);

/* Aborts if the programs change a frame that passes, or send an unsound or larger one. */
enum fate machine_run(const struct arrival *arrival);
