/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What load and reload share: from sources to a generation that is ready to deploy. */
#pragma once

#include "cli/arguments.h"
#include "lists/gather.h"

struct change {
	struct state next;
	int image_fd;
	int64_t rollback_ms;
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

/* Compiles a saved state again, from which `change` borrows. */
int change_prepare_saved(struct change *change, const struct state *saved);

/* Deploys to one interface and says so. */
enum exit_status change_deploy(struct change *change, struct filter *filter,
			       const struct state *previous);

/*
 * The same, unless lists failed and nothing else has changed, and with a rollback if one was asked
 * for.
 */
enum exit_status change_apply(struct change *change, struct filter *filter,
			      const struct state *previous);
void change_free(struct change *change);
