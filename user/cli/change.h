/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What load and reload share: from sources to a generation that is ready to deploy. */
#pragma once

#include "cli/arguments.h"
#include "lists/gather.h"

struct change {
	struct state next;
	int image_fd;
	struct gathering gathering;
};

#define CHANGE_INIT            \
	{                      \
		.image_fd = -1 \
	}
#define __cleanup_change __cleanup(change_free)

enum change_kind {
	CHANGE_LOAD, /* replaces all lists and options */
	CHANGE_RELOAD,
};

/* Reads the lists and compiles them. `change` may borrow from `previous`. */
int change_prepare(struct change *change, enum change_kind kind, const struct arguments *arguments,
		   const struct state *previous);

/* Deploys to one interface and says so. */
enum exit_status change_apply(struct change *change, struct filter *filter,
			      const struct state *previous);
void change_free(struct change *change);
