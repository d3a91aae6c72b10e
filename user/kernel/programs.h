/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Loading the embedded BPF programs. Maps that the filter lacks are made and pinned on the way. */
#pragma once

#include "kernel/filter.h"

enum program {
	PROGRAM_ADDRESSES,
	PROGRAM_NAMES,
};

int program_load(struct filter *filter, enum program program, int image_fd,
		 const struct settings *settings, int *program_fd);

struct stubs {
	int xdp;
	int tc[TC_HOOK_COUNT];
};

#define STUBS_INIT             \
	{                      \
		-1,            \
		{              \
			-1, -1 \
		}              \
	}

int stubs_load(struct filter *filter, struct stubs *stubs);
void stubs_close(struct stubs *stubs);
