/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Which list decides an address, given in host byte order. Single addresses come first: the
 * compiler leaves out those that a stronger list's range covers.
 */
#pragma once

#include "bloom.h"
#include "cuckoo.h"
#include "ranges.h"

static __always_inline struct match lookup_address4(const struct image *image, __u32 address)
{
	struct hash hash = hash_host4(image, address);
	struct match match = { .bloom_hit = bloom_test(image, &image->bloom, hash, BLOOM_HASHES) };

	if (match.bloom_hit)
		match.tag = cuckoo_find(image, &image->hosts4, CUCKOO_32, hash, 0);
	if (!match.tag)
		match.tag = ranges4_find(image, &image->ranges4, address);
	return match;
}

static __always_inline struct match lookup_address6(const struct image *image, __u64 high,
						    __u64 low)
{
	struct hash hash = hash_host6(image, high, low);
	struct match match = { .bloom_hit = bloom_test(image, &image->bloom, hash, BLOOM_HASHES) };

	if (match.bloom_hit)
		match.tag = cuckoo_find(image, &image->hosts6, CUCKOO_WIDE, hash, high);
	if (!match.tag)
		match.tag = ranges6_find(image, &image->ranges6, high, low);
	return match;
}
