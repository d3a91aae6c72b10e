// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/options.h"

#include "base/log.h"
#include "base/memory.h"
#include "cli/suggest.h"
#include "cli/without.h"

static const struct known_option {
	enum option_id id;
	unsigned int trait; /* 0 for every command */
	const char *name;
	const char *value;
	const char *help;
} known_options[] = {
	{ OPTION_LIST, TAKES_QUERIES, "list", "LIST", "ask this drop list, not the loaded filter" },
	{ OPTION_FLAG, TAKES_LISTS, "flag", "LIST", "count matches, but pass them" },
	{ OPTION_ALLOW, TAKES_LISTS, "allow", "LIST", "pass matches, whatever other lists say" },
	{ OPTION_SNAPSHOT, TAKES_LISTS, "snapshot", "FILE|URL", "add the lists of a snapshot" },
	{ OPTION_INTERFACE, TAKES_QUERIES, "iface", "IFACE", "ask this interface's filter" },
	{ OPTION_RESOLVE, TAKES_QUERIES, "resolve", NULL, "judge a name's addresses too" },
	{ OPTION_OUTPUT, TAKES_OUTPUT, "output", "FILE", "the snapshot to write; also -o" },
	{ OPTION_APPROXIMATE, TAKES_POLICY, "approximate", "RATE",
	  "use less memory, and drop this share of unlisted sources" },
	{ OPTION_MODE, TAKES_OPTIONS, "mode", "MODE", "auto (the default), native, generic or tc" },
	{ OPTION_BOGONS, TAKES_POLICY, "bogons", NULL, "enforce entries for local-use blocks too" },
	{ OPTION_SILENT, TAKES_OPTIONS, "silent", NULL,
	  "drop blocked requests without NXDOMAIN or a reset" },
	{ OPTION_OUTBOUND, TAKES_OPTIONS, "outbound", NULL,
	  "judge the destination of outgoing packets too" },
	{ OPTION_ALLOW_REPLIES, TAKES_OPTIONS, "allow-replies", NULL,
	  "let in replies to flows opened from this side" },
	{ OPTION_MARK, TAKES_OPTIONS, "mark", "N", "give flagged packets this firewall mark" },
	{ OPTION_WITHOUT, TAKES_WITHOUT, "without", "OPTION",
	  "forget a remembered option or kind of list" },
	{ OPTION_ROLLBACK, TAKES_OPTIONS, "rollback-after", "TIME",
	  "undo the change unless it is confirmed in time" },
	{ OPTION_FOR, TAKES_DURATION, "for", "TIME", "how long, such as 90s, 10m or 1d12h" },
	{ OPTION_PROMETHEUS, TAKES_PROMETHEUS, "prometheus", NULL, "print Prometheus metrics" },
	{ OPTION_FORCE, TAKES_FORCE, "force", NULL,
	  "accept a suspicious update, or block your SSH client" },
	{ OPTION_FORCE, TAKES_BAN_FORCE, "force", NULL, "ban even your own SSH client" },
	{ OPTION_JSON, TAKES_JSON, "json", NULL, "print JSON" },
	{ OPTION_HELP, 0, "help", NULL, "show this text" },
};

static bool takes(const struct command *command, const struct known_option *option)
{
	return !option->trait || command->traits & option->trait;
}

void options_print_help(const struct command *command)
{
	printf("Usage: bloomxdp %s %s\n\n%s.\n\nOptions:\n", command->name, command->operands,
	       command->summary);
	for (size_t at = 0; at < ARRAY_SIZE(known_options); at++) {
		const struct known_option *option = &known_options[at];

		if (takes(command, option))
			printf("  --%s %-*s %s\n", option->name, 19 - (int)strlen(option->name),
			       option->value ?: "", option->help);
	}
	printf("\nExample:\n  %s\n", command->example);
}

struct option *options_of(const struct command *command)
{
	struct option *table = zalloc((ARRAY_SIZE(known_options) + 1) * sizeof(*table));
	struct option *next = table;

	for (size_t at = 0; at < ARRAY_SIZE(known_options); at++) {
		const struct known_option *option = &known_options[at];

		if (takes(command, option))
			*next++ =
				(struct option){ option->name, !!option->value, NULL, option->id };
	}
	return table;
}

int options_refuse(const struct command *command, const char *typed)
{
	const char *start = typed + strspn(typed, "-");
	__cleanup_free char *name = must(strndup(start, strcspn(start, "=")));
	struct suggestion guess = { .typed = name };
	bool exists = false, is_taken;

	for (size_t at = 0; at < ARRAY_SIZE(known_options); at++) {
		exists |= !strcmp(known_options[at].name, name);
		if (takes(command, &known_options[at]))
			suggestion_consider(&guess, known_options[at].name);
	}
	is_taken = guess.best && !strcmp(guess.best, name);
	if (is_taken && starts_with(typed, "--"))
		return fail(-EINVAL, "--%s takes no value", name);
	if (exists && !is_taken)
		return fail(-EINVAL, "%s does not take --%s; see `bloomxdp %s --help`",
			    command->name, name, command->name);
	if (command->traits & TAKES_WITHOUT && starts_with(name, "no-") &&
	    without_knows(name + strlen("no-")))
		return fail(-EINVAL, "unknown option \"%s\"; did you mean --without %s?", typed,
			    name + strlen("no-"));
	if (guess.best)
		return fail(-EINVAL, "unknown option \"%s\"; did you mean --%s?", typed,
			    guess.best);
	return fail(-EINVAL, "unknown option \"%s\"; see `bloomxdp %s --help`", typed,
		    command->name);
}
