// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "formats/parser.h"

#include <regex.h>

#include "formats/url_syntax.h"

static void tally(struct parser *parser, uint32_t line, const char *cause, bool rejected)
{
	array_for_each(known, &parser->tallies, struct tally) {
		if (known->cause == cause) {
			known->count++;
			return;
		}
	}
	*array_push(&parser->tallies, struct tally) = (struct tally){ cause, 1, line, rejected };
}

bool parser_has_content(const struct parser *parser)
{
	return list_understood(parser->list) || parser->doubtful_line;
}

static void quote_line(struct parser *parser, uint32_t line, const char *text, const char *cause)
{
	*array_push(&parser->remarks, char *) =
		format_string("%u: \"%.*s%s\": %s", line, QUOTED_BYTES, text,
			      strlen(text) > QUOTED_BYTES ? "..." : "", cause);
}

void parser_remark(struct parser *parser, const char *cause)
{
	quote_line(parser, parser->line, parser->written, cause);
}

void parser_remark_once(struct parser *parser, const char *cause)
{
	array_for_each(said, &parser->said, const char *const)
		if (*said == cause)
			return;
	*array_push(&parser->said, const char *) = cause;
	parser_remark(parser, cause);
}

bool parser_skip(struct parser *parser, const char *cause)
{
	parser->list->info.skipped++;
	tally(parser, parser->line, cause, false);
	return true;
}

/* A line with something like a name or an address in it may be a mistyped entry, and no title. */
static bool mentions_entry(const char *line)
{
	static const char pattern[] =
		"[[:alnum:]]\\.[[:alpha:]]{2}|[0-9](\\.[0-9*x]{1,3}){3}|[[:xdigit:]]::";
	regex_t compiled;
	bool found;

	must(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) ? NULL : &compiled);
	found = !regexec(&compiled, line, 0, NULL, 0);
	regfree(&compiled);
	return found;
}

static void reject_line(struct parser *parser, uint32_t line, const char *text, const char *cause)
{
	if (parser->list->info.rejected++ < QUOTED_LINES)
		quote_line(parser, line, text, cause);
	tally(parser, line, cause, true);
}

static void reject_titles(struct parser *parser)
{
	for (uint32_t at = 0; at < parser->title_count; at++)
		reject_line(parser, parser->titles[at].number, parser->titles[at].text,
			    not_understood);
	parser->title_count = 0;
}

/* True if the line is put aside as part of a title. */
static bool hold_title(struct parser *parser, const char *cause)
{
	struct title_line *title = &parser->titles[parser->title_count];

	if (parser->title_count + parser->list->info.rejected >= MAX_TITLE_LINES) {
		reject_titles(parser);
		return false;
	}
	if (cause != not_understood || mentions_entry(parser->written))
		return false;
	title->number = parser->line;
	snprintf(title->text, sizeof(title->text), "%s", parser->written);
	parser->title_count++;
	return true;
}

bool parser_reject(struct parser *parser, const char *cause)
{
	if (parser_has_content(parser) || !hold_title(parser, cause))
		reject_line(parser, parser->line, parser->written, cause);
	return true;
}

bool parser_hold_row(struct parser *parser, const char *line)
{
	array_append(&parser->held_row, line, strlen(line));
	array_append(&parser->held_row, " ", 1);
	if (!parser->held_lines++)
		parser->held_from = parser->line;
	return true;
}

void parser_drop_row(struct parser *parser)
{
	static const char cause[] =
		"a quote is not closed, so this row takes in the lines after it";

	if (!parser->held_lines)
		return;
	((char *)array_end(&parser->held_row))[-1] = '\0';
	reject_line(parser, parser->held_from, parser->held_row.data, cause);
	for (; --parser->held_lines; parser->list->info.rejected++)
		tally(parser, parser->held_from, cause, true);
	parser->held_row.bytes = 0;
}

bool parser_add_span(struct parser *parser, const struct span *span)
{
	list_add_span(parser->list, span, parser->line);
	return true;
}

bool parser_except_span(struct parser *parser, const struct span *span)
{
	parser->list->info.exceptions++;
	*array_push(&parser->address_exceptions, struct span) = *span;
	return true;
}

static bool add_rule(struct parser *parser, const void *text, size_t length, unsigned int flags)
{
	struct list *list = parser->list;
	struct array *rules = &parser->cancelled;

	if (list->info.action == ACTION_ALLOW)
		flags &= ~(RULE_LIFTS_ALL | RULE_LIFTS_WIDER);
	if (!(flags & RULE_CANCEL)) {
		rules = &list->parts[flags & RULE_EXCEPTION ? PART_EXCEPTIONS : PART_RULES];
		++*rule_counter(&list->info, flags);
	}
	rules_push(list, rules, text, length, flags & ~RULE_CANCEL, parser->line);
	return true;
}

bool parser_add_name(struct parser *parser, const struct name *name, unsigned int flags)
{
	if (name->labels == 1 && flags & RULE_BELOW && !(flags & (RULE_EXCEPTION | RULE_CANCEL)))
		parser->list->info.whole_tlds++;
	return add_rule(parser, name->text, name->length, flags);
}

bool parser_add_name_text(struct parser *parser, const char *text, size_t length,
			  unsigned int flags)
{
	struct name name;
	const char *problem = parse_name(text, length, &name);

	return problem ? parser_reject(parser, problem) : parser_add_name(parser, &name, flags);
}

bool parser_add_url(struct parser *parser, const char *text, size_t length, unsigned int flags)
{
	struct subject *subject = &parser->subject;
	const char *problem = parse_url(text, length, subject);

	if (problem)
		return parser_reject(parser, problem);
	if (subject->overflowed || subject->end >= SUBJECT_MAX_BYTES)
		return parser_skip(parser, "a URL longer than 2,559 bytes");
	if (subject_is_root(subject) && flags & RULE_SELF)
		return parser_skip(parser, "a rule for a site's front page alone");
	if (subject_is_root(subject))
		return add_rule(parser, subject->text, subject->host_end,
				flags | RULE_SELF | RULE_FROM_URL);
	parser->list->info.https_urls += starts_with(text, "https:") || starts_with(text, "hxxps:");
	return add_rule(parser, subject->text, subject->end,
			flags | RULE_URL | (flags & RULE_SELF ?: RULE_DOMAIN));
}

/* Words after a first name make it a title, unless other names have them too. */
static void settle_doubtful_name(struct parser *parser)
{
	parser->line = parser->doubtful_line;
	parser->written = parser->doubtful_name.text;
	if (parser->has_words_after_names || !list_entries(parser->list))
		parser_add_name(parser, &parser->doubtful_name, RULE_DOMAIN);
	else
		parser_remark(parser,
			      "taken as the start of a title; if it is an entry, put # after it");
}

const struct rule *parser_finish(struct parser *parser)
{
	parser_drop_row(parser);
	if (parser->doubtful_line)
		settle_doubtful_name(parser);
	if (!parser_has_content(parser) && !columns_are_named(&parser->clues.columns))
		reject_titles(parser);
	list_finish_addresses(parser->list, &parser->address_exceptions);
	return rules_finish(parser->list, &parser->cancelled);
}

void parser_free(struct parser *parser)
{
	array_free(&parser->cancelled);
	array_free(&parser->address_exceptions);
	array_free(&parser->tallies);
	array_free(&parser->held_row);
	array_free(&parser->said);
	array_for_each(remark, &parser->remarks, char *)
		free(*remark);
	array_free(&parser->remarks);
}
