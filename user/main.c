// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include <signal.h>

#include "base/log.h"
#include "base/progress.h"
#include "cli/options.h"
#include "cli/suggest.h"
#include "commands/commands.h"
#include "kernel/requirements.h"
#include "state/rollback.h"

#define VERSION "0.2.0"
#define CHANGES_FILTER \
	(NEEDS_ROOT | TAKES_INTERFACE | TAKES_LISTS | TAKES_OPTIONS | TAKES_POLICY | TAKES_FORCE)

static const struct command commands[] = {
	{ "load", "IFACE[,IFACE...] LIST...", "Attach the filter and enforce the lists",
	  "sudo bloomxdp load eth0 blocklist.txt --allow partners.txt", CHANGES_FILTER,
	  command_load },
	{ "reload", "[IFACE [LIST...]]", "Read the remembered lists again and swap them in",
	  "sudo bloomxdp reload", CHANGES_FILTER | TAKES_WITHOUT, command_reload },
	{ "unload", "[IFACE]", "Detach the filter and forget its lists",
	  "sudo bloomxdp unload eth0", NEEDS_ROOT | TAKES_INTERFACE, command_unload },
	{ "status", "[IFACE]", "Show what is enforced, and where", "sudo bloomxdp status --json",
	  NEEDS_ROOT | TAKES_INTERFACE | TAKES_JSON, command_status },
	{ "stats", "[IFACE]", "Show packets and bytes by verdict and by list",
	  "sudo bloomxdp stats", NEEDS_ROOT | TAKES_INTERFACE | TAKES_JSON | TAKES_PROMETHEUS,
	  command_stats },
	{ "check", "LIST...", "Read lists and report on them, changing nothing",
	  "bloomxdp check blocklist.txt", TAKES_LISTS | TAKES_JSON | TAKES_POLICY, command_check },
	{ "why", "QUERY...",
	  "Explain the verdict on addresses, names or URLs (- reads them from stdin)",
	  "bloomxdp why --list hosts.txt ads.example.com",
	  TAKES_QUERIES | TAKES_LISTS | TAKES_POLICY, command_why },
	{ "build", "LIST... -o FILE", "Write lists as a snapshot for other hosts to load",
	  "bloomxdp build lists/ -o fleet.snapshot", TAKES_LISTS | TAKES_OUTPUT | TAKES_FORCE,
	  command_build },
	{ "scan", "CAPTURE LIST...", "Run a capture through the filter and print what would match",
	  "sudo bloomxdp scan traffic.pcap hosts.txt",
	  NEEDS_ROOT | TAKES_CAPTURE | TAKES_LISTS | TAKES_POLICY, command_scan },
	{ "ban", "TARGET...", "Ban addresses or CIDRs at once (- reads them from stdin)",
	  "sudo bloomxdp ban --for 1h 192.0.2.7",
	  NEEDS_ROOT | TAKES_WORDS | TAKES_DURATION | TAKES_BAN_FORCE, command_ban },
	{ "unban", "TARGET...", "Lift bans", "sudo bloomxdp unban 192.0.2.7",
	  NEEDS_ROOT | TAKES_WORDS, command_unban },
	{ "bans", "", "List the bans in force", "sudo bloomxdp bans", NEEDS_ROOT | TAKES_JSON,
	  command_bans },
	{ "watch", "[IFACE]", "Print matches as they happen", "sudo bloomxdp watch --json",
	  NEEDS_ROOT | TAKES_INTERFACE | TAKES_JSON | TAKES_DURATION, command_watch },
	{ "top", "[IFACE]", "Show rates, and the heaviest sources (listed or not), names and lists",
	  "sudo bloomxdp top", NEEDS_ROOT | TAKES_INTERFACE | TAKES_DURATION, command_top },
	{ "confirm", "[IFACE]", "Keep a change that was made with --rollback-after",
	  "sudo bloomxdp confirm", NEEDS_ROOT | TAKES_INTERFACE, command_confirm },
	{ "restore", "[IFACE]", "Bring back the last confirmed state, with no network",
	  "sudo bloomxdp restore", NEEDS_ROOT | TAKES_INTERFACE, command_restore },
	{ TIMER_COMMAND, "IFACE TIME", "Wait, then roll a change back; load and reload start this",
	  "", NEEDS_ROOT | TAKES_INTERFACE | TAKES_WORDS, command_rollback_timer },
};

/* What the same commands are called in ipset, xdp-filter, fail2ban, Pi-hole and init scripts. */
static const char *const synonyms[][2] = {
	{ "add", "ban" },	{ "block", "ban" },	 { "del", "unban" },
	{ "delete", "unban" },	{ "remove", "unban" },	 { "unblock", "unban" },
	{ "list", "status" },	{ "show", "status" },	 { "test", "why" },
	{ "query", "why" },	{ "start", "load" },	 { "attach", "load" },
	{ "stop", "unload" },	{ "detach", "unload" },	 { "flush", "unload" },
	{ "update", "reload" }, { "restart", "reload" }, { "tail", "watch" },
};

static bool is_for_people(const struct command *command)
{
	return *command->example;
}

static void print_usage(FILE *stream)
{
	fputs("Usage: bloomxdp COMMAND [ARGUMENT...]\n\nCommands:\n", stream);
	for (size_t at = 0; at < ARRAY_SIZE(commands); at++)
		if (is_for_people(&commands[at]))
			fprintf(stream, "  %-8s %s\n", commands[at].name, commands[at].summary);
	fputs("\n`bloomxdp COMMAND --help` gives each one's options and an example.\n"
	      "`bloomxdp --version` gives the version, and `man bloomxdp` the manual.\n",
	      stream);
}

static const struct command *find_command(const char *name)
{
	for (size_t at = 0; at < ARRAY_SIZE(commands); at++)
		if (!strcmp(name, commands[at].name))
			return &commands[at];
	return NULL;
}

static const char *guess_command(const char *typed)
{
	struct suggestion guess = { .typed = starts_with(typed, "--") ? typed + 2 : typed };

	for (size_t at = 0; at < ARRAY_SIZE(synonyms); at++)
		if (!strcmp(guess.typed, synonyms[at][0]))
			return synonyms[at][1];
	for (size_t at = 0; at < ARRAY_SIZE(commands); at++)
		if (is_for_people(&commands[at]))
			suggestion_consider(&guess, commands[at].name);
	suggestion_consider(&guess, "help");
	suggestion_consider(&guess, "version");
	return guess.best;
}

static enum exit_status refuse_command(const char *typed)
{
	const char *guess = guess_command(typed);

	if (guess)
		return fail(EXIT_USAGE, "unknown command \"%s\"; did you mean `bloomxdp %s`?",
			    typed, guess);
	if (*typed == '-')
		return fail(EXIT_USAGE, "the command comes before \"%s\"; see `bloomxdp --help`",
			    typed);
	return fail(EXIT_USAGE, "unknown command \"%s\"; see `bloomxdp --help`", typed);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
	__cleanup(arguments_free) struct arguments arguments = {};
	int error = arguments_parse(&arguments, command, argc, argv);

	if (error)
		return error == -EINVAL ? EXIT_USAGE : EXIT_FAILED;
	if (arguments.help) {
		options_print_help(command);
		return EXIT_DONE;
	}
	if (command->traits & NEEDS_ROOT && check_requirements(command->name))
		return EXIT_FAILED;
	/* A reader that goes away must not stop a change half way. */
	if (command->traits & NEEDS_ROOT && !(command->traits & (TAKES_JSON | TAKES_CAPTURE)))
		signal(SIGPIPE, SIG_IGN);
	return command->run(&arguments);
}

static enum exit_status dispatch(int argc, char **argv)
{
	const struct command *command = find_command(argv[0]);
	const struct command *topic = argc > 1 ? find_command(argv[1]) : NULL;

	if (command)
		return run(command, argc, argv);
	if (is_one_of(argv[0], strlen(argv[0]), " --version version "))
		puts("bloomxdp " VERSION);
	else if (!is_one_of(argv[0], strlen(argv[0]), " --help -h help "))
		return refuse_command(argv[0]);
	else if (topic)
		options_print_help(topic);
	else
		print_usage(stdout);
	return EXIT_DONE;
}

int main(int argc, char **argv)
{
	enum exit_status status;

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	status = dispatch(argc - 1, argv + 1);
	progress_wipe();
	if ((fflush(stdout) || ferror(stdout)) && status == EXIT_DONE)
		return fail(EXIT_IN_PART, "done, but the output could not be written");
	return status;
}
