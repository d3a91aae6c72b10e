/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The command line, parsed. */
#pragma once

#include "cli/command.h"
#include "state/state.h"

struct arguments {
	struct array interfaces; /* of struct interface_name */
	struct array sources;	 /* of struct source */
	struct array words;	 /* of const char *: other operands */
	const char *output;
	struct options options;
	int64_t duration_ms;
	int64_t rollback_ms;
	unsigned int without; /* a set, as in without.h */
	bool has_mode;
	bool prometheus;
	bool resolve;
	bool force;
	bool json;
	bool help;
	bool sweep; /* visit what killed commands have left, too */
};

int arguments_parse(struct arguments *arguments, const struct command *command, int argc,
		    char **argv);
void arguments_free(struct arguments *arguments);

/* Overlays the options that the command line gives. */
struct options arguments_options(const struct arguments *arguments, struct options remembered);
