// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/hosts_fill.h"

#include "bloom.h"
#include "image/cuckoo_fill.h"

static __always_inline struct hash hash_host(const struct image *image, enum family family,
					     u128 address)
{
	return family == IPV4 ? hash_host4(image, address) :
				hash_host6(image, address >> 64, address);
}

/* How much of a family's runs has been fed to its table. */
struct feeder {
	const struct host_run *run;
	size_t taken; /* from that run */
};

static __always_inline void feed_hosts(struct image *image, enum family family,
				       struct feeder *feeder, size_t count, struct cuckoo_key *keys)
{
	struct record_shape shape = host_shape(family);
	const struct host_run *run = feeder->run;
	size_t taken = feeder->taken;

	for (size_t at = 0; at < count; at++, taken++) {
		const char *host;
		u128 address;

		if (unlikely(taken == run->count)) {
			run++;
			taken = 0;
		}
		host = run->first + taken * shape.size;
		address = record_key(host, shape);
		keys[at] = (struct cuckoo_key){ hash_host(image, family, address), address >> 64,
						run->tag ?: host_line(host, family) };
		__builtin_prefetch(bloom_word(image, &image->bloom, keys[at].hash), 1);
	}
	*feeder = (struct feeder){ run, taken };
	for (size_t at = 0; at < count; at++)
		bloom_add(image, &image->bloom, keys[at].hash, BLOOM_HASHES);
}

static void feed_hosts4(struct image *image, void *context, size_t count, struct cuckoo_key *keys)
{
	feed_hosts(image, IPV4, context, count, keys);
}

static void feed_hosts6(struct image *image, void *context, size_t count, struct cuckoo_key *keys)
{
	feed_hosts(image, IPV6, context, count, keys);
}

static size_t count_hosts(const struct flat *flat)
{
	size_t count = 0;

	array_for_each(run, &flat->runs, const struct host_run)
		count += run->count;
	return count;
}

/* Narrow slots are used once their smallest table is no larger than the usual one. */
static enum cuckoo_width width_for(const struct flat *flat4)
{
	if (count_hosts(flat4) < CUCKOO_16_MIN_BUCKETS * 4 / 5)
		return CUCKOO_32;
	array_for_each(run, &flat4->runs, const struct host_run)
		if (run->tag >= CUCKOO_16_TAGS)
			return CUCKOO_32;
	array_for_each(host, &flat4->copies, const struct host4)
		if (host->line >= CUCKOO_16_TAGS)
			return CUCKOO_32;
	return CUCKOO_16;
}

bool hosts_fill(struct builder *builder, const struct flat flats[FAMILY_COUNT],
		uint32_t load_percent, struct bloom_size *bloom)
{
	struct image *image = builder->image;
	struct feeder feeders[] = { { flats[IPV4].runs.data, 0 }, { flats[IPV6].runs.data, 0 } };
	const struct cuckoo_job jobs[] = {
		{ &image->hosts4, width_for(&flats[IPV4]), load_percent, count_hosts(&flats[IPV4]),
		  feed_hosts4, &feeders[IPV4] },
		{ &image->hosts6, CUCKOO_WIDE, load_percent, count_hosts(&flats[IPV6]), feed_hosts6,
		  &feeders[IPV6] },
	};

	image->hosts4_are_narrow = jobs[0].width == CUCKOO_16;
	*bloom = bloom_size_prefilter(jobs[0].count + jobs[1].count);
	return builder_bloom(builder, &image->bloom, bloom) && cuckoo_fill(builder, &jobs[0]) &&
	       cuckoo_fill(builder, &jobs[1]);
}

void approximate_fill(struct builder *builder, const struct flat flats[FAMILY_COUNT], double rate,
		      struct bloom_size *bloom)
{
	struct image *image = builder->image;
	uint64_t keys = hosts_count(&flats[IPV4].approximate, IPV4) +
			hosts_count(&flats[IPV6].approximate, IPV6);

	*bloom = rate > 0 ? bloom_size_at_most(keys, rate) : (struct bloom_size){};
	if (!bloom->words || !builder_bloom(builder, &image->approximate, bloom))
		return;
	image->approximate_hashes = bloom->hashes;
	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		const struct array *hosts = &flats[family].approximate;
		struct record_shape shape = host_shape(family);

		for (size_t at = 0; at < hosts->bytes; at += shape.size)
			bloom_add(image, &image->approximate,
				  hash_host(image, family,
					    record_key((char *)hosts->data + at, shape)),
				  bloom->hashes);
	}
}
