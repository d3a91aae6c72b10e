// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include <netdb.h>

#include "base/log.h"
#include "cli/judging.h"
#include "cli/targets.h"
#include "cli/words.h"
#include "commands/commands.h"
#include "kernel/requirements.h"
#include "state/slots.h"

struct asking {
	const struct arguments *arguments;
	struct judging judging;
	struct query query;
	bool for_people;
	char interface[IF_NAMESIZE];
};

/* A name's verdict stands unless one of its addresses has a more severe one. */
static void weigh_addresses(const struct asking *asking, struct answer *answer)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	const struct subject *subject = &asking->query.subject;
	__cleanup_free char *host = must(strndup((const char *)subject->text, subject->host_end));
	struct addrinfo *found;
	int error = getaddrinfo(host, NULL, &hints, &found);

	if (error) {
		warn("cannot resolve %s: %s", host, gai_strerror(error));
		return;
	}
	for (const struct addrinfo *at = found; at; at = at->ai_next) {
		struct span address;
		struct answer other;

		if (!span_of_sockaddr(at->ai_addr, &address))
			continue;
		other = explain_address(&asking->judging.judge, &address);
		if (other.verdict == VERDICT_DROP ? answer->verdict != VERDICT_DROP :
		    other.verdict == VERDICT_FLAG ? answer->verdict != VERDICT_DROP &&
							    answer->verdict != VERDICT_FLAG :
						    answer->verdict == VERDICT_PASS)
			*answer = other;
	}
	freeaddrinfo(found);
}

static void print_columns(const char *text, size_t length, const struct answer *answer)
{
	const struct citation *cause = &answer->cause;
	__cleanup_free char *entry = NULL;

	put_escaped(text, length);
	putchar_unlocked('\t');
	fputs_unlocked(verdict_name(answer->verdict), stdout);
	if (answer->ban) {
		printf("\t" BANS_NAME "\t%s\n", span_text(&cause->span).text);
		return;
	}
	if (!cause->list) {
		fputs_unlocked("\t-\t-\n", stdout);
		return;
	}
	entry = citation_entry(cause);
	putchar_unlocked('\t');
	put_escaped(list_name(cause->list), strlen(list_name(cause->list)));
	printf(":%u\t%s\n", cause->line, entry);
}

static void print_citation(const char *lead, const struct citation *citation)
{
	__cleanup_free char *entry = citation->list ? citation_entry(citation) : NULL;

	if (entry)
		say("  %s %s, at %s:%u", lead, entry, list_name(citation->list), citation->line);
}

static void print_sentences(const struct asking *asking, const char *text,
			    const struct answer *answer)
{
	struct citation overridden;

	say("%s: %s", text,
	    answer->verdict == VERDICT_INVALID ? "invalid; give one address, name or URL" :
						 verdict_name(answer->verdict));
	print_citation(answer->verdict == VERDICT_SPARED ? "in spite of" : "because of",
		       &answer->cause);
	if (answer->ban)
		say("  because %s is banned", span_text(&answer->cause.span).text);
	else if (answer->verdict == VERDICT_DROP && !answer->cause.list)
		say("  no list has it: this is a false positive of --approximate");
	if (answer->verdict == VERDICT_SPARED)
		say("  because it is spared as: %s", spare_reason_name(answer->hole->reason));
	if (answer->verdict != VERDICT_ALLOW && answer->verdict != VERDICT_PASS)
		return;
	overridden = explain_overridden(&asking->judging.judge, &asking->query);
	print_citation(overridden.rule && overridden.rule->flags & RULE_EXCEPTION ?
			       "an exception covers" :
			       "in spite of",
		       &overridden);
}

static int ask(void *context, const char *text, size_t length)
{
	struct asking *asking = context;
	struct query *query = &asking->query;
	struct answer answer;

	query_parse(query, text, length);
	answer = explain(&asking->judging.judge, query);
	if (asking->arguments->resolve && query->has_subject && !query->has_address &&
	    answer.verdict != VERDICT_DROP)
		weigh_addresses(asking, &answer);
	if (asking->for_people)
		print_sentences(asking, text, &answer);
	else
		print_columns(text, length, &answer);
	return 0;
}

static enum exit_status pick_filter(struct filter *filter, void *context)
{
	struct asking *asking = context;

	if (*asking->interface) {
		warn("answering for %s; `--iface %s` asks that one instead", asking->interface,
		     filter->name);
		return EXIT_DONE;
	}
	memcpy(asking->interface, filter->name, sizeof(filter->name));
	return judging_from_filter(&asking->judging, filter) ? EXIT_FAILED : EXIT_DONE;
}

static enum exit_status open_judge(struct asking *asking)
{
	const struct arguments *arguments = asking->arguments;
	size_t visited;

	if (arguments->sources.bytes && arguments->interfaces.bytes)
		return fail(EXIT_USAGE, "give --iface or lists, not both");
	array_for_each(source, &arguments->sources, const struct source)
		array_for_each(word, &arguments->words, const char *const)
			if (!strcmp(source->location, "-") && !strcmp(*word, "-"))
				return fail(
					EXIT_USAGE,
					"standard input cannot hold both a list and the queries");
	if (arguments->sources.bytes)
		return judging_from_lists(&asking->judging, arguments,
					  &(struct gathering){ .blame = blame_own_filter }) ?
			       EXIT_FAILED :
			       EXIT_DONE;
	if (geteuid())
		return fail(
			EXIT_FAILED,
			"asking the loaded filter needs root; use sudo, or name lists with --list");
	if (check_requirements("why") || targets_visit(arguments, pick_filter, asking, &visited))
		return EXIT_FAILED;
	return visited ? EXIT_DONE :
			 fail(EXIT_FAILED,
			      "no filter is loaded; name lists with --list to ask those");
}

enum exit_status command_why(const struct arguments *arguments)
{
	struct asking asking = { .arguments = arguments, .for_people = isatty(STDOUT_FILENO) };
	enum exit_status status;

	if (!arguments->words.bytes)
		return fail(EXIT_USAGE,
			    "why needs an address, name or URL, as in `bloomxdp why 192.0.2.1`");
	status = open_judge(&asking);
	if (status == EXIT_DONE && words_visit(&arguments->words, ask, &asking))
		status = EXIT_FAILED;
	judging_free(&asking.judging);
	return status;
}
