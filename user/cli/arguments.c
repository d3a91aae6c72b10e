// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/arguments.h"

#include "base/clock.h"
#include "base/log.h"
#include "cli/options.h"
#include "cli/without.h"

#define OPERAND 1 /* what getopt_long() returns for one, given a leading '-' */
#define MIN_RATE 0.000001
#define MAX_RATE 0.5

static int add_interfaces(struct arguments *arguments, const char *list)
{
	__cleanup_free char *copy = copy_string(list);

	for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
		struct interface_name name = {};
		bool known = false;

		if (!is_interface_name(word))
			return fail(
				-ENODEV,
				"no interface can be named \"%s\"; give one that `ip link` lists, before the lists",
				is_url(list) ? "http://..." : word);
		memcpy(name.text, word, strlen(word));
		array_for_each(other, &arguments->interfaces, const struct interface_name)
			known |= !strcmp(other->text, name.text);
		if (!known)
			*array_push(&arguments->interfaces, struct interface_name) = name;
	}
	return 0;
}

static int add_operand(struct arguments *arguments, const struct command *command, const char *text)
{
	if (command->traits & TAKES_INTERFACE && !arguments->interfaces.bytes)
		return add_interfaces(arguments, text);
	if (command->traits & (TAKES_QUERIES | TAKES_WORDS) ||
	    (command->traits & TAKES_CAPTURE && !arguments->words.bytes)) {
		*array_push(&arguments->words, const char *) = text;
		return 0;
	}
	if (command->traits & TAKES_LISTS)
		return sources_add(&arguments->sources, ACTION_DROP, false, text);
	return fail(-EINVAL, "unexpected \"%s\"; usage: bloomxdp %s %s", text, command->name,
		    command->operands);
}

static int set_mode(struct arguments *arguments, const char *text)
{
	for (enum mode mode = 0; mode < MODE_COUNT; mode++) {
		if (!strcmp(text, mode_name(mode))) {
			arguments->options.mode = mode;
			arguments->has_mode = true;
			return 0;
		}
	}
	return fail(-EINVAL, "unknown mode \"%s\"; use auto, native, generic or tc", text);
}

static int set_approximate(struct arguments *arguments, const char *text)
{
	char *end;
	double rate = strtod(text, &end);

	if (*end || !(rate >= MIN_RATE && rate <= MAX_RATE))
		return fail(-EINVAL,
			    "--approximate takes a rate from %f to %g, such as 0.001, not \"%s\"",
			    MIN_RATE, MAX_RATE, text);
	arguments->options.approximate = rate;
	return 0;
}

static int set_mark(struct arguments *arguments, const char *text)
{
	char *end;
	unsigned long mark = strtoul(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);

	if (*end || !mark || mark > UINT32_MAX)
		return fail(-EINVAL, "--mark takes a number from 1 to 0xffffffff, not \"%s\"",
			    text);
	arguments->options.mark = mark;
	return 0;
}

static int set_duration(int64_t *ms, const char *text)
{
	return parse_duration(text, ms) ?
		       0 :
		       fail(-EINVAL, "\"%s\" is not a time; write it as 90s, 10m, 2h, 7d or 1d12h",
			    text);
}

static void set_switch(struct arguments *arguments, enum option_id id)
{
	struct options *options = &arguments->options;

	options->bogons |= id == OPTION_BOGONS;
	options->silent |= id == OPTION_SILENT;
	options->outbound |= id == OPTION_OUTBOUND;
	options->allow_replies |= id == OPTION_ALLOW_REPLIES;
	arguments->resolve |= id == OPTION_RESOLVE;
	arguments->force |= id == OPTION_FORCE;
	arguments->json |= id == OPTION_JSON;
	arguments->prometheus |= id == OPTION_PROMETHEUS;
	arguments->help |= id == OPTION_HELP;
}

static int set_option(struct arguments *arguments, enum option_id id, const char *value)
{
	switch (id) {
	case OPTION_FLAG:
		return sources_add(&arguments->sources, ACTION_FLAG, false, value);
	case OPTION_ALLOW:
		return sources_add(&arguments->sources, ACTION_ALLOW, false, value);
	case OPTION_LIST:
		return sources_add(&arguments->sources, ACTION_DROP, false, value);
	case OPTION_SNAPSHOT:
		return sources_add(&arguments->sources, ACTION_DROP, true, value);
	case OPTION_INTERFACE:
		return add_interfaces(arguments, value);
	case OPTION_APPROXIMATE:
		return set_approximate(arguments, value);
	case OPTION_MODE:
		return set_mode(arguments, value);
	case OPTION_MARK:
		return set_mark(arguments, value);
	case OPTION_WITHOUT:
		return without_add(&arguments->without, value);
	case OPTION_ROLLBACK:
		return set_duration(&arguments->rollback_ms, value);
	case OPTION_FOR:
		/* fail2ban writes -1 for ever. */
		return strcmp(value, "-1") ? set_duration(&arguments->duration_ms, value) : 0;
	case OPTION_OUTPUT:
		arguments->output = value;
		return 0;
	default:
		set_switch(arguments, id);
		return 0;
	}
}

/* getopt_long() would take --with for --without, and --for for --force. */
static bool is_risky_abbreviation(int id, const char *typed)
{
	return (id == OPTION_WITHOUT && !starts_with(typed, "--without")) ||
	       (id == OPTION_FORCE && !starts_with(typed, "--force"));
}

int arguments_parse(struct arguments *arguments, const struct command *command, int argc,
		    char **argv)
{
	__cleanup_free struct option *table = options_of(command);
	const char *letters = command->traits & TAKES_OUTPUT ? "-:ho:" : "-:h";
	int error = 0, id;

	/* Within a word such as -json, getopt_long() has not moved on when it fails. */
	for (int word = 1; !error && (id = getopt_long(argc, argv, letters, table, NULL)) != -1;
	     word = optind) {
		if (id == OPERAND)
			error = add_operand(arguments, command, optarg);
		else if (id == ':')
			error = fail(-EINVAL, "%s needs a value", argv[word]);
		else if (id == '?' || is_risky_abbreviation(id, argv[word]))
			error = options_refuse(command, argv[word]);
		else
			error = set_option(arguments, id, optarg);
	}
	while (!error && optind < argc)
		error = add_operand(arguments, command, argv[optind++]);
	return error;
}

void arguments_free(struct arguments *arguments)
{
	array_free(&arguments->interfaces);
	array_free(&arguments->sources);
	array_free(&arguments->words);
}

struct options arguments_options(const struct arguments *arguments, struct options remembered)
{
	remembered = without_options(arguments->without, remembered);
	if (arguments->has_mode)
		remembered.mode = arguments->options.mode;
	if (arguments->options.approximate > 0)
		remembered.approximate = arguments->options.approximate;
	remembered.mark = arguments->options.mark ?: remembered.mark;
	remembered.outbound |= arguments->options.outbound;
	remembered.allow_replies |= arguments->options.allow_replies;
	remembered.silent |= arguments->options.silent;
	remembered.bogons |= arguments->options.bogons;
	return remembered;
}
