/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The command line, parsed. */
#pragma once

#include "state/state.h"

enum exit_status {
	EXIT_DONE,
	EXIT_FAILED, /* and nothing changed */
	EXIT_USAGE,
	EXIT_IN_PART,
};

/* What a command accepts. */
enum {
	TAKES_INTERFACE = 1 << 0, /* as its first operand */
	TAKES_LISTS = 1 << 1,
	TAKES_OPTIONS = 1 << 2, /* those that a filter remembers */
	TAKES_FORCE = 1 << 3,
	TAKES_JSON = 1 << 4,
	TAKES_POLICY = 1 << 5,	/* the remembered options that change verdicts */
	TAKES_QUERIES = 1 << 6, /* as its operands */
	TAKES_OUTPUT = 1 << 7,
	TAKES_CAPTURE = 1 << 8, /* as its first operand */
	TAKES_WORDS = 1 << 9,	/* other operands */
	TAKES_DURATION = 1 << 10,
	TAKES_PROMETHEUS = 1 << 11,
	NEEDS_ROOT = 1 << 12,
};

struct arguments {
	struct array interfaces; /* of struct interface_name */
	struct array sources;	 /* of struct source */
	struct array words;	 /* of const char *: other operands */
	const char *output;
	struct options options;
	int64_t duration_ms;
	int64_t rollback_ms;
	bool has_mode;
	bool prometheus;
	bool resolve;
	bool force;
	bool json;
	bool help;
	bool sweep; /* visit what killed commands have left, too */
};

struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *example;
	unsigned int traits;
	enum exit_status (*run)(const struct arguments *arguments);
};

int arguments_parse(struct arguments *arguments, const struct command *command, int argc,
		    char **argv);
void arguments_free(struct arguments *arguments);
void command_print_help(const struct command *command);

/* Overlays the options that the command line gives. */
struct options arguments_options(const struct arguments *arguments, struct options remembered);
