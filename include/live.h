/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What changes without a reload and is shared by every interface: the bans' Bloom filter, and who
 * is watching. Commands write it through a mapping, a word at a time.
 */
#pragma once

#include "bloom.h"

#define MAX_BANS 1000000
#define BAN_WORDS 8192
#define BAN_LEVELS 5
#define MAX_WATCHERS 4

struct live {
	/* One load tells a packet that neither feature is in use. */
	union {
		struct {
			__u32 ban_levels; /* a bit for each level in use; IPv6's follow IPv4's */
			__u32 watchers;	  /* a bit for each slot of `watcher_rings` */
		};
		__u64 busy;
	};
	__u64 ban_seed;
	/* 0 for `ban_words`. Else a larger filter: its index mask, shifted up past its slot. */
	__u32 ban_filter;
	__u32 bans_in_step; /* the kernel has what the saved bans say */
	__u32 epoch; /* watchers advance it, which gives each CPU a new allowance of events */
	__u32 unlisted_watchers; /* those of `watchers` that want unlisted sources too */
	__u64 ban_words[BAN_WORDS];
};

/* A key of the ban tables, in the form that a trie wants. `bits` counts the family's byte too. */
struct ban_key {
	__u32 bits;
	__u8 ipv6;
	__u8 address[16];
	__u8 padding[3];
};

struct ban_value {
	__u64 expiry_ns; /* since boot */
	__u64 bits;
};

/*
 * A ban is in the filter as the cell that holds it, at the finest level where there is one. So a
 * packet takes one probe for each level in use, whatever the prefix lengths.
 */
static __always_inline __u32 ban_level_bits(bool ipv6, __u32 level)
{
	if (!ipv6)
		return 32 - 8 * level;
	return !level ? 128 : level < BAN_LEVELS - 1 ? 80 - 16 * level : 0;
}

/* An IPv4 address is the top of `high`. */
static __always_inline struct hash ban_hash(__u64 seed, __u64 high, __u64 low, __u32 bits)
{
	__u64 mixed = bits >= 64 ? high : bits ? high >> (64 - bits) : 0;

	mixed = (mixed ^ (seed + bits)) * HASH_GOLDEN;
	if (bits > 64)
		mixed = (mixed ^ (mixed >> 32) ^ low) * (seed | 1);
	mixed ^= mixed >> 32;
	return (struct hash){ .value = mixed, .place = mixed >> 32 };
}
