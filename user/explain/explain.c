// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "explain/explain.h"

#include "formats/address_syntax.h"
#include "formats/name_syntax.h"
#include "formats/url_syntax.h"
#include "lookup.h"
#include "names.h"

const char *verdict_name(enum verdict verdict)
{
	if (verdict <= VERDICT_PASS)
		return action_name((enum action)verdict);
	return verdict == VERDICT_SPARED ? "spared" : "invalid";
}

static bool parse_bare_name(struct query *query, const char *text, size_t length)
{
	char lower[4 * NAME_MAX_BYTES];
	struct name name;

	if (length > sizeof(lower))
		return false;
	for (size_t at = 0; at < length; at++)
		lower[at] = (char)ascii_lower((uint8_t)text[at]);
	if (parse_name(lower, length, &name))
		return false;
	memcpy(query->subject.text, name.text, name.length);
	subject_set_host(&query->subject, name.length);
	return true;
}

static bool is_cidr(const char *text)
{
	struct span span;
	const char *end = scan_address(text, &span);

	return end && *end == '/' && end[1] && !end[1 + strspn(end + 1, "0123456789.")];
}

/* Without a scheme, it takes a path or a port to make a URL. */
static bool is_url_like(const char *text, size_t length)
{
	const char *colon = strrchr(text, ':');

	if (url_scheme_length(text + strspn(text, " "), length - strspn(text, " ")))
		return true;
	return !is_cidr(text) &&
	       (strchr(text, '/') ||
		(colon && is_digit(colon[1]) && (*text == '[' || colon == strchr(text, ':'))));
}

void query_parse(struct query *query, const char *text, size_t length)
{
	struct subject *subject = &query->subject;
	const char *host = (const char *)subject->text, *end;

	query->has_subject = false;
	query->has_address = parse_address(text, &query->address);
	if (query->has_address || strlen(text) != length)
		return;
	query->has_subject = parse_bare_name(query, text, length);
	if (query->has_subject || !is_url_like(text, length) || parse_url(text, length, subject))
		return;
	query->has_subject = true;
	subject->text[subject->end] = '\0';
	end = scan_address(host + (*host == '['), &query->address);
	query->has_address = end && end + (*host == '[') == host + subject->host_end;
}

static const struct list *judge_list(const struct judge *judge, uint32_t tag)
{
	return tag && tag <= judge->order.count ?
		       snapshot_list(judge->snapshot, judge->order.list_of_tag[tag]) :
		       NULL;
}

static struct citation cite_address(const struct list *list, const struct span *address)
{
	struct citation citation = {};

	citation.line = list ? list_find_address(list, address, &citation.span) : 0;
	citation.list = citation.line ? list : NULL;
	return citation;
}

static struct citation cite_rule(const struct list *list, const struct rule *rule)
{
	return rule ? (struct citation){ list, rule, .line = rule->line } : (struct citation){};
}

/* The strongest drop or flag entry that covers the address, whether it applies or not. */
static struct citation cite_listing(const struct judge *judge, const struct span *address)
{
	struct citation citation = {};

	for (uint32_t tag = 1; tag <= judge->order.count && !citation.list; tag++)
		if (judge_list(judge, tag)->info.action != ACTION_ALLOW)
			citation = cite_address(judge_list(judge, tag), address);
	return citation;
}

struct answer explain_address(const struct judge *judge, const struct span *address)
{
	uint32_t tag =
		address->family == IPV4 ?
			lookup_address4(judge->image, address->first).tag :
			lookup_address6(judge->image, address->first >> 64, address->first).tag;
	struct answer answer = { .verdict = (enum verdict)image_action(judge->image, tag) };

	answer.ban = judge->bans && answer.verdict != VERDICT_ALLOW ?
			     bans_find(judge->bans, address, judge->now_ms) :
			     NULL;
	if (answer.ban) {
		answer.verdict = VERDICT_DROP;
		answer.cause.span = ban_span(answer.ban);
		return answer;
	}
	if (tag) {
		answer.cause = tag == TAG_APPROXIMATE ?
				       cite_listing(judge, address) :
				       cite_address(judge_list(judge, tag), address);
		return answer;
	}
	array_for_each(hole, judge->holes, const struct hole)
		if (hole->family == address->family && hole->first <= address->first &&
		    address->first <= hole->last)
			answer.hole = hole;
	if (answer.hole)
		answer.cause = cite_listing(judge, address);
	if (answer.cause.list)
		answer.verdict = VERDICT_SPARED;
	return answer;
}

static struct answer explain_subject(const struct judge *judge, const struct subject *subject)
{
	struct name_search search;
	const struct list *list;

	name_search_start(&search, subject);
	while (name_search_step(judge->image, subject, &search))
		;
	list = judge_list(judge, search.tag);
	return (struct answer){
		.verdict = (enum verdict)image_action(judge->image, search.tag),
		.cause = cite_rule(list, list ? rules_judge(list, subject, false).block : NULL),
	};
}

struct answer explain(const struct judge *judge, const struct query *query)
{
	struct answer by_address = { .verdict = VERDICT_INVALID }, by_name;

	if (query->has_address)
		by_address = explain_address(judge, &query->address);
	if (!query->has_subject || by_address.verdict == VERDICT_DROP)
		return by_address;
	by_name = explain_subject(judge, &query->subject);
	if (!query->has_address || by_name.verdict == VERDICT_DROP)
		return by_name;
	return by_name.verdict == VERDICT_PASS || by_address.verdict == VERDICT_FLAG ? by_address :
										       by_name;
}

struct citation explain_overridden(const struct judge *judge, const struct query *query)
{
	for (uint32_t tag = 1; query->has_subject && tag <= judge->order.count; tag++) {
		const struct list *list = judge_list(judge, tag);
		struct ruling ruling = rules_judge(list, &query->subject, false);

		if (list->info.action != ACTION_ALLOW && (ruling.block || ruling.exception))
			return cite_rule(list, ruling.block ?: ruling.exception);
	}
	return query->has_address ? cite_listing(judge, &query->address) : (struct citation){};
}

char *citation_entry(const struct citation *citation)
{
	const struct rule *rule = citation->rule;
	const char *marker = "";
	__cleanup_free char *text = NULL;

	if (!rule)
		return copy_string(span_text(&citation->span).text);
	text = url_printable(rule_text(citation->list, rule), rule->length);
	if (!(rule->flags & (RULE_URL | RULE_FROM_URL)) &&
	    (rule->flags & RULE_DOMAIN) == RULE_BELOW)
		marker = "*.";
	return format_string("%s%s%s", marker, text, rule->flags & RULE_FROM_URL ? "/" : "");
}
