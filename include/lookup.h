/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Which list decides an address, given in host byte order. Single addresses come first: the
 * compiler leaves out those that a stronger list's range covers.
 */
#pragma once

#include "bloom.h"
#include "cuckoo.h"
#include "ranges.h"

/*
 * In approximate mode, most dropped single addresses are in one more Bloom filter and nowhere else.
 */
static __always_inline __u32 weigh_approximate(const struct image *image, struct hash hash,
					       __u32 tag)
{
	if (likely(!image->approximate_hashes))
		return tag;
	if (tag)
		return tag == TAG_SPARED ? TAG_NONE : tag;
	return bloom_test(image, &image->approximate, hash, image->approximate_hashes) ?
		       TAG_APPROXIMATE :
		       TAG_NONE;
}

static __always_inline __u32 find_host4(const struct image *image, struct hash hash)
{
	if (unlikely(image->hosts4_are_narrow))
		return cuckoo_find(image, &image->hosts4, CUCKOO_16, hash, 0);
	return cuckoo_find(image, &image->hosts4, CUCKOO_32, hash, 0);
}

static __always_inline __u32 find_host6(const struct image *image, struct hash hash, __u64 high)
{
	return cuckoo_find(image, &image->hosts6, CUCKOO_WIDE, hash, high);
}

static __always_inline struct match lookup_address4(const struct image *image, __u32 address)
{
	struct hash hash = hash_host4(image, address);
	struct match match = { .bloom_hit = bloom_test(image, &image->bloom, hash, BLOOM_HASHES) };

	if (match.bloom_hit)
		match.tag = find_host4(image, hash);
	if (!match.tag)
		match.tag = weigh_approximate(image, hash,
					      ranges4_find(image, &image->ranges4, address));
	return match;
}

static __always_inline struct match lookup_address6(const struct image *image, __u64 high,
						    __u64 low)
{
	struct hash hash = hash_host6(image, high, low);
	struct match match = { .bloom_hit = bloom_test(image, &image->bloom, hash, BLOOM_HASHES) };

	if (match.bloom_hit)
		match.tag = find_host6(image, hash, high);
	if (!match.tag)
		match.tag = weigh_approximate(image, hash,
					      ranges6_find(image, &image->ranges6, high, low));
	return match;
}
