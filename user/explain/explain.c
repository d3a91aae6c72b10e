// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "explain/explain.h"

#include "formats/url_syntax.h"
#include "lookup.h"
#include "names.h"

const char *verdict_name(enum verdict verdict)
{
	if (verdict <= VERDICT_PASS)
		return action_name((enum action)verdict);
	return verdict == VERDICT_SPARED ? "spared" : "invalid";
}

static const struct list *judge_list(const struct judge *judge, uint32_t tag)
{
	if (!tag || tag > judge->order.count)
		return NULL;
	return tagged_list(judge->snapshot, &judge->order, tag);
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

static uint32_t tag_of_address(const struct image *image, const struct span *address)
{
	if (address->family == IPV4)
		return lookup_address4(image, address->first).tag;
	return lookup_address6(image, address->first >> 64, address->first).tag;
}

struct answer explain_address(const struct judge *judge, const struct span *address)
{
	uint32_t tag = tag_of_address(judge->image, address);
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
		if (hole_meets(hole, address))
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
	if (by_name.verdict == VERDICT_PASS || by_address.verdict == VERDICT_FLAG)
		return by_address;
	return by_name;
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
