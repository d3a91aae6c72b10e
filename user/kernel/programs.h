/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Loading the embedded BPF programs. Maps that the filter lacks are made and pinned on the way. */
#pragma once

#include "kernel/filter.h"

enum program {
	PROGRAM_XDP,
	PROGRAM_TC_ADDRESSES,
	PROGRAM_NAMES,
	PROGRAM_COUNT,
};

int program_load(struct filter *filter, enum program program, int image_fd,
		 const struct settings *settings, int *program_fd);

/* One for each enum hook. */
int stubs_load(struct filter *filter, int stub_fds[HOOK_COUNT]);
