/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Every option, and which commands take it. */
#pragma once

#include <getopt.h>

#include "cli/command.h"

enum option_id {
	OPTION_HELP = 'h',
	OPTION_OUTPUT = 'o',
	OPTION_LIST = 256,
	OPTION_FLAG,
	OPTION_SNAPSHOT,
	OPTION_APPROXIMATE,
	OPTION_INTERFACE,
	OPTION_RESOLVE,
	OPTION_ALLOW,
	OPTION_MODE,
	OPTION_BOGONS,
	OPTION_SILENT,
	OPTION_OUTBOUND,
	OPTION_ALLOW_REPLIES,
	OPTION_MARK,
	OPTION_WITHOUT,
	OPTION_ROLLBACK,
	OPTION_FOR,
	OPTION_PROMETHEUS,
	OPTION_FORCE,
	OPTION_JSON,
};

/* The command's options as getopt_long() wants them. The caller frees them. */
struct option *options_of(const struct command *command);

void options_print_help(const struct command *command);

/* Reports an option that the command does not take, with the likeliest fix. */
int options_refuse(const struct command *command, const char *typed);
