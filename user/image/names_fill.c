// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/names_fill.h"

#include "image/tag_order.h"
#include "names.h"
#include "snapshot/ruling.h"

#define PREFETCH_AHEAD 8

/* One key of the table, by its hash. */
struct node {
	uint32_t place;
	struct node_tags tags;
	uint64_t word; /* as in its slot */
};

struct gatherer {
	struct image *image;
	const struct snapshot *snapshot;
	struct tag_order order;
	struct array nodes;
	struct subject subject;
};

static void add_node(struct gatherer *gatherer, const char *text, size_t length, uint8_t self,
		     uint8_t below, uint8_t flags)
{
	struct siphash state = name_hash_start(gatherer->image, (const uint8_t *)text, length);
	uint64_t first = siphash_first_half(&state);
	struct hash hash = { .value = siphash_second_half(&state) };

	*array_push(&gatherer->nodes, struct node) =
		(struct node){ first >> 32,
			       { (uint16_t)first, self, below },
			       cuckoo_check(CUCKOO_NAME, hash) | flags | NODE_USED };
}

static uint32_t count_bytes(const char *text, size_t length, char wanted)
{
	uint32_t count = 0;

	for (size_t at = 0; at < length; at++)
		count += text[at] == wanted;
	return count;
}

/* Makes sure that a search reaches the rule's key. */
static void open_the_way(struct gatherer *gatherer, const struct list *list,
			 const struct rule *rule)
{
	const char *text = rule_text(list, rule);
	size_t host = rule_host_length(list, rule);

	gatherer->image->label_levels |= level_bit(count_bytes(text, host, '.') + 1);
	if (host == rule->length)
		return;
	add_node(gatherer, text, host, TAG_NONE, TAG_NONE, NODE_HAS_PATHS);
	if (text[rule->length - 1] == '/')
		gatherer->image->folder_levels |=
			level_bit(count_bytes(text, rule->length, '/') - 1);
}

static uint8_t strongest_list(const struct gatherer *gatherer, bool below)
{
	for (uint32_t tag = 1; tag <= gatherer->order.count; tag++) {
		const struct list *list = tagged_list(gatherer->snapshot, &gatherer->order, tag);

		if (rules_judge(list, &gatherer->subject, below).block)
			return tag;
	}
	return TAG_NONE;
}

static void add_rule(struct gatherer *gatherer, const struct list *list, const struct rule *rule,
		     uint8_t tag)
{
	const char *text = rule_text(list, rule);
	bool contested = false;

	open_the_way(gatherer, list, rule);
	if (list->parts[PART_EXCEPTIONS].bytes) {
		rule_to_subject(list, rule, &gatherer->subject);
		contested = rule->flags & RULE_EXCEPTION || rules_contest(list, &gatherer->subject);
	}
	/* An exception holds only within its list, so here every list has to be asked. */
	if (contested)
		add_node(gatherer, text, rule->length, strongest_list(gatherer, false),
			 strongest_list(gatherer, true), NODE_SETTLED);
	else
		add_node(gatherer, text, rule->length, rule->flags & RULE_SELF ? tag : 0,
			 rule->flags & RULE_BELOW ? tag : 0, 0);
}

static void add_part(struct gatherer *gatherer, uint32_t tag, enum list_part part)
{
	const struct list *list = tagged_list(gatherer->snapshot, &gatherer->order, tag);
	const struct rule *rules = list->parts[part].data;
	size_t count = array_count(&list->parts[part], struct rule);

	array_reserve(&gatherer->nodes, count * sizeof(struct node));
	for (size_t at = 0; at < count; at++) {
		__builtin_prefetch(rule_text(list, &rules[MIN(at + PREFETCH_AHEAD, count - 1)]));
		if (!at || rules[at].flags != rules[at - 1].flags ||
		    !rules_share_text(list, &rules[at - 1], &rules[at]))
			add_rule(gatherer, list, &rules[at], tag);
	}
}

static void merge_into(struct node *kept, const struct node *node)
{
	if (node->word & NODE_SETTLED) {
		kept->tags = node->tags;
	} else if (!(kept->word & NODE_SETTLED)) {
		kept->tags.self = tag_stronger(kept->tags.self, node->tags.self);
		kept->tags.below = tag_stronger(kept->tags.below, node->tags.below);
	}
	kept->word |= node->word;
}

static void merge_equal_nodes(struct array *array)
{
	struct node *nodes;
	size_t kept = 0;

	sort_records(array, RECORD_SHAPE(struct node, place));
	nodes = array->data;
	array_for_each(node, array, const struct node) {
		struct node *same = NULL;

		for (size_t at = kept; at && nodes[at - 1].place == node->place; at--)
			if ((nodes[at - 1].word ^ node->word) < TAG_COUNT &&
			    nodes[at - 1].tags.check == node->tags.check)
				same = &nodes[at - 1];
		if (same)
			merge_into(same, node);
		else
			nodes[kept++] = *node;
	}
	array->bytes = kept * sizeof(*nodes);
}

static void feed_nodes(struct image *image, void *context, size_t count, struct cuckoo_key *keys)
{
	const struct node **next = context, *node = *next;

	*next += count;
	for (size_t at = 0; at < count; at++, node++) {
		keys[at] = (struct cuckoo_key){ { cuckoo_stored_hash(CUCKOO_NAME, node->word),
						  node->place },
						.tag = (uint8_t)node->word };
		memcpy(&keys[at].high, &node->tags, sizeof(node->tags));
		bloom_add(image, &image->name_bloom, name_bloom_hash(node->place, node->tags.check),
			  BLOOM_HASHES);
	}
}

bool names_fill(struct builder *builder, const struct snapshot *snapshot, uint32_t load_percent,
		struct bloom_size *bloom)
{
	struct gatherer gatherer = { builder->image, snapshot, .order = tag_order_of(snapshot) };
	const struct node *next;
	struct cuckoo_job job = { &builder->image->names, CUCKOO_NAME, load_percent,
				  .feed = feed_nodes, .context = &next };
	bool filled;

	for (uint32_t tag = 1; tag <= gatherer.order.count; tag++) {
		add_part(&gatherer, tag, PART_RULES);
		add_part(&gatherer, tag, PART_EXCEPTIONS);
	}
	merge_equal_nodes(&gatherer.nodes);
	job.count = array_count(&gatherer.nodes, struct node);
	next = gatherer.nodes.data;
	*bloom = bloom_size_prefilter(job.count);
	filled = !job.count || (builder_bloom(builder, &builder->image->name_bloom, bloom) &&
				cuckoo_fill(builder, &job));
	array_free(&gatherer.nodes);
	return filled;
}
