// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "harness.h"

#include <sanitizer/common_interface_defs.h>
#include <sys/prctl.h>

struct asking {
	struct judge judge;
	struct query query;
	answer_fn check;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the signature. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc;
	(void)argv;
	/* Zeroing a huge page for each tiny image would take most of the time. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	return 0;
}

void broken(const char *promise)
{
	__sanitizer_report_error_summary(promise);
	abort();
}

static void ask(struct asking *asking)
{
	struct answer answer = explain(&asking->judge, &asking->query);

	if (answer.cause.list)
		free(citation_entry(&answer.cause));
	explain_overridden(&asking->judge, &asking->query);
	asking->check(&asking->judge, &asking->query, &answer);
}

static void ask_around(struct asking *asking, enum family family, u128 middle)
{
	asking->query.has_address = true;
	asking->query.has_subject = false;
	for (int step = -1; step <= 1; step++) {
		u128 address = (middle + step) & low_bits(family_bits(family));

		asking->query.address = (struct span){ address, address, family };
		ask(asking);
	}
}

static void ask_addresses(struct asking *asking, const struct list *list, enum family family)
{
	const struct array *hosts = &list->parts[PART_HOSTS4 + family];
	struct record_shape shape = host_shape(family);

	for (const char *host = hosts->data; host != array_end(hosts); host += shape.size)
		ask_around(asking, family, record_key(host, shape));
	array_for_each(range, &list->parts[PART_RANGES4 + family], const struct range) {
		ask_around(asking, family, range->first);
		ask_around(asking, family, range->last);
	}
}

/* The rule itself, then what a user would type for it, for a subdomain and for a deeper path. */
static void ask_rule(struct asking *asking, const struct list *list, const struct rule *rule)
{
	static const char *const affixes[][2] = { { "", "" }, { "sub.", "" }, { "", "/deeper?q" } };
	__cleanup_free char *entry = citation_entry(&(struct citation){ list, .rule = rule });

	asking->query.has_address = false;
	asking->query.has_subject = true;
	rule_to_subject(list, rule, &asking->query.subject);
	ask(asking);
	for (size_t at = 0; at < ARRAY_SIZE(affixes); at++) {
		__cleanup_free char *text =
			format_string("%s%s%s", affixes[at][0], entry, affixes[at][1]);

		query_parse(&asking->query, text, strlen(text));
		ask(asking);
	}
}

void ask_about_entries(const struct snapshot *snapshot, bool bogons, double approximate,
		       answer_fn check)
{
	__cleanup_array struct array holes = holes_make(&(struct array){}, bogons);
	__cleanup_compiled struct compiled compiled = {};
	struct asking asking = { .check = check };

	require(!image_compile(&compiled, snapshot, &holes, approximate));
	asking.judge = (struct judge){ compiled.builder.image, snapshot, &holes,
				       .order = tag_order_of(snapshot) };
	array_for_each(list, &snapshot->lists, const struct list) {
		for (enum family family = 0; family < FAMILY_COUNT; family++)
			ask_addresses(&asking, list, family);
		for (int part = PART_RULES; part <= PART_EXCEPTIONS; part++)
			array_for_each(rule, &list->parts[part], const struct rule)
				ask_rule(&asking, list, rule);
	}
}
