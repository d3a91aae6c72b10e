// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/compile.h"

#include "base/log.h"
#include "bloom.h"
#include "image/bloom_size.h"
#include "image/cuckoo_fill.h"
#include "image/ranges_fill.h"

#define PREFILTER_RATE 0.01
#define PREFILTER_WORST_RATE 0.06
#define PREFILTER_CACHED_WORDS (1 << 19)

/*
 * Two buckets of two slots can be filled to 89%, but the last few percent take most of the time.
 * In the rare case that the keys do not fit, each new try has other seeds and more room.
 */
#define FIRST_LOAD_PERCENT 80
#define LAST_LOAD_PERCENT 40
#define LOAD_PERCENT_STEP 2

static void get_hosts4(const struct image *image, const void *context, size_t start, size_t count,
		       struct cuckoo_key *keys)
{
	const struct host4 *host = (const struct host4 *)context + start;

	for (size_t at = 0; at < count; at++, host++)
		keys[at] = (struct cuckoo_key){ hash_host4(image, host->address), 0, host->line };
}

static void get_hosts6(const struct image *image, const void *context, size_t start, size_t count,
		       struct cuckoo_key *keys)
{
	const struct host6 *host = (const struct host6 *)context + start;

	for (size_t at = 0; at < count; at++, host++) {
		uint64_t high = host->address >> 64;

		keys[at] = (struct cuckoo_key){ hash_host6(image, high, host->address), high,
						host->line };
	}
}

/*
 * A false positive costs only an exact lookup, while a filter that falls out of cache slows every
 * packet. So past 4 MiB the filter gives up accuracy before it grows.
 */
static uint64_t prefilter_words(uint64_t keys)
{
	uint64_t accurate = bloom_words_for(keys, BLOOM_HASHES, PREFILTER_RATE), least;

	if (accurate <= PREFILTER_CACHED_WORDS)
		return accurate;
	least = bloom_words_for(keys, BLOOM_HASHES, PREFILTER_WORST_RATE);
	return MAX(least, PREFILTER_CACHED_WORDS);
}

static bool fill_hosts(struct compiled *compiled, const struct flat flats[FAMILY_COUNT],
		       uint32_t load)
{
	struct builder *builder = &compiled->builder;
	struct image *image = builder->image;
	const struct array *hosts4 = &flats[IPV4].hosts, *hosts6 = &flats[IPV6].hosts;
	const struct cuckoo_job jobs[] = {
		{ &image->hosts4, &image->bloom, CUCKOO_32, load, array_count(hosts4, struct host4),
		  get_hosts4, hosts4->data },
		{ &image->hosts6, &image->bloom, CUCKOO_WIDE, load,
		  array_count(hosts6, struct host6), get_hosts6, hosts6->data },
	};
	uint64_t keys = jobs[0].count + jobs[1].count;
	uint64_t words = prefilter_words(keys);

	compiled->bloom = (struct bloom_size){ keys, words, BLOOM_HASHES };
	return builder_table(builder, &image->bloom, words, words * sizeof(uint64_t)) &&
	       cuckoo_fill(builder, &jobs[0]) && cuckoo_fill(builder, &jobs[1]);
}

static void fill_actions(struct image *image, const struct snapshot *snapshot)
{
	struct tag_order order = tag_order_of(snapshot);

	memset(image->actions, ACTION_PASS, sizeof(image->actions));
	for (uint32_t tag = 1; tag <= order.count; tag++)
		image->actions[tag] = snapshot_list(snapshot, order.list_of_tag[tag])->info.action;
}

/* -EAGAIN asks for other seeds. */
static int fill_image(struct compiled *compiled, const struct flat flats[FAMILY_COUNT],
		      uint32_t load)
{
	struct builder *builder = &compiled->builder;
	int error = builder_start(builder);

	if (error)
		return error;
	if (!fill_hosts(compiled, flats, load) && !builder->overflowed)
		return -EAGAIN;
	ranges4_fill(builder, &builder->image->ranges4, &flats[IPV4].steps);
	ranges6_fill(builder, &builder->image->ranges6, &flats[IPV6].steps);
	if (builder->overflowed)
		return fail(-E2BIG, "the lists need more than %u MiB in the kernel; leave one out",
			    IMAGE_MAX_BYTES >> 20);
	return 0;
}

int image_compile(struct compiled *compiled, const struct snapshot *snapshot, struct array *holes)
{
	struct flat flats[] = { flatten(snapshot, IPV4, holes), flatten(snapshot, IPV6, holes) };
	int error = -EAGAIN;

	for (uint32_t load = FIRST_LOAD_PERCENT; load >= LAST_LOAD_PERCENT && error == -EAGAIN;
	     load -= LOAD_PERCENT_STEP) {
		compiled_free(compiled);
		error = fill_image(compiled, flats, load);
	}
	flat_free(&flats[IPV4]);
	flat_free(&flats[IPV6]);
	if (error == -EAGAIN)
		return fail(error, "no hash key fits these lists; try again");
	if (!error)
		fill_actions(compiled->builder.image, snapshot);
	return error;
}

void compiled_free(struct compiled *compiled)
{
	builder_free(&compiled->builder);
}
