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

static __always_inline void feed_hosts(struct image *image, enum family family, const char *host,
				       size_t count, struct cuckoo_key *keys)
{
	for (size_t at = 0; at < count; at++, host += host_shape(family).size) {
		u128 address = record_key(host, host_shape(family));

		keys[at] = (struct cuckoo_key){ hash_host(image, family, address), address >> 64,
						host_line(host, family) };
		__builtin_prefetch(bloom_word(image, &image->bloom, keys[at].hash), 1);
	}
	for (size_t at = 0; at < count; at++)
		bloom_add(image, &image->bloom, keys[at].hash, BLOOM_HASHES);
}

static void feed_hosts4(struct image *image, const void *context, size_t start, size_t count,
			struct cuckoo_key *keys)
{
	feed_hosts(image, IPV4, (const char *)((const struct host4 *)context + start), count, keys);
}

static void feed_hosts6(struct image *image, const void *context, size_t start, size_t count,
			struct cuckoo_key *keys)
{
	feed_hosts(image, IPV6, (const char *)((const struct host6 *)context + start), count, keys);
}

/* Narrow slots are used once their smallest table is no larger than the usual one. */
static enum cuckoo_width width_for(const struct array *hosts4)
{
	if (hosts_count(hosts4, IPV4) < CUCKOO_16_MIN_BUCKETS * 4 / 5)
		return CUCKOO_32;
	array_for_each(host, hosts4, const struct host4)
		if (host->line >= CUCKOO_16_TAGS)
			return CUCKOO_32;
	return CUCKOO_16;
}

bool hosts_fill(struct builder *builder, const struct flat flats[FAMILY_COUNT],
		uint32_t load_percent, struct bloom_size *bloom)
{
	struct image *image = builder->image;
	const struct array *hosts4 = &flats[IPV4].hosts, *hosts6 = &flats[IPV6].hosts;
	const struct cuckoo_job jobs[] = {
		{ &image->hosts4, width_for(hosts4), load_percent, hosts_count(hosts4, IPV4),
		  feed_hosts4, hosts4->data },
		{ &image->hosts6, CUCKOO_WIDE, load_percent, hosts_count(hosts6, IPV6), feed_hosts6,
		  hosts6->data },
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
