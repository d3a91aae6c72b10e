/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Loading the embedded BPF programs. Maps that the filter lacks are made and pinned on the way. */
#pragma once

#include "kernel/filter.h"

/* Each returns a program's descriptor. */
int program_load_stub(struct filter *filter);
int program_load_addresses(struct filter *filter, int image_fd, const struct settings *settings);
