/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What describes a command. */
#pragma once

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
	TAKES_WITHOUT = 1 << 12,
	TAKES_BAN_FORCE = 1 << 13,
	NEEDS_ROOT = 1 << 14,
};

struct arguments;

struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *example;
	unsigned int traits;
	enum exit_status (*run)(const struct arguments *arguments);
};
