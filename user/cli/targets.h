/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The interfaces that a command works on. */
#pragma once

#include "cli/arguments.h"

/* Opens a filter of this network namespace, loaded or not. */
int target_open(struct filter *filter, const char *name);

typedef enum exit_status (*target_fn)(struct filter *filter, void *context);

/*
 * Runs `visit` on each interface that the arguments name, or else on each that has a filter, and
 * combines the results. `*visited` counts them.
 */
enum exit_status targets_visit(const struct arguments *arguments, target_fn visit, void *context,
			       size_t *visited);

/* The same under the lock. Says `if_none`, unless that is NULL, where there is no interface. */
enum exit_status targets_change(const struct arguments *arguments, target_fn visit, void *context,
				const char *if_none);

enum exit_status target_unload(struct filter *filter);

/* Fails if the pins were left by another network namespace. */
int target_refuse_foreign(const struct filter *filter);

/* Opens the filter's state, and fails if there is none. */
int target_state(struct state *state, const struct filter *filter, enum snapshot_checks checks);

int target_report_gone(const struct filter *filter);
