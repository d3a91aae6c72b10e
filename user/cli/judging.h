/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a question is put to: a running filter, or lists compiled on the spot. */
#pragma once

#include "cli/arguments.h"
#include "explain/explain.h"
#include "lists/gather.h"

struct judging {
	struct judge judge;
	struct state state;
	struct snapshot bans;
	struct compiled compiled;
	struct array mapping; /* the kernel's image */
};

#define __cleanup_judging __cleanup(judging_free)

int judging_from_filter(struct judging *judging, const struct filter *filter);

/* Reads the arguments' lists through `gathering`, and spares what a load here would. */
int judging_from_lists(struct judging *judging, const struct arguments *arguments,
		       struct gathering *gathering);
void judging_free(struct judging *judging);

/* A blame_fn. */
void blame_own_filter(const char *url, const struct array *peers, struct failure *failure);
