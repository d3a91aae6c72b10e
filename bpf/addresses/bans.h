/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Bans: a Bloom filter, and behind it tables whose entries expire. */
#pragma once

#include "common/generation.h"

struct large_ban_filter {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__uint(map_flags, BPF_F_INNER_MAP | BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64));
};

/* A filter that has outgrown `live` is built in the idle slot, and one word then switches to it. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, 2);
	__type(key, __u32);
	__array(values, struct large_ban_filter);
} ban_filters SEC(".maps");

struct host_bans {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(struct ban_key));
	__uint(value_size, sizeof(struct ban_value));
};

/*
 * Single addresses. Allocating entries one by one would triple the time of a large batch, so the
 * table is preallocated, and a larger one takes its place.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, 1);
	__type(key, __u32);
	__array(values, struct host_bans);
} ban_hosts SEC(".maps");

/* Wider bans. */
struct {
	__uint(type, BPF_MAP_TYPE_LPM_TRIE);
	__uint(max_entries, MAX_BANS);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(key_size, sizeof(struct ban_key));
	__uint(value_size, sizeof(struct ban_value));
} ban_table SEC(".maps");

static __always_inline bool is_in_force(const struct ban_value *ban)
{
	return ban && (ban->expiry_ns == ~0ULL || ban->expiry_ns > bpf_ktime_get_boot_ns());
}

/* An expired ban stays until the next command, and may hide a wider one. */
__noinline int is_in_ban_table(__u64 high, __u64 low, __u32 ipv6)
{
	struct ban_key key = { .bits = 8 + (ipv6 ? 128 : 32), .ipv6 = ipv6 };
	__be64 address[2] = { bpf_cpu_to_be64(high), bpf_cpu_to_be64(low) };
	void *hosts = only_value(&ban_hosts);

	__builtin_memcpy(key.address, address, sizeof(address));
	if (hosts && is_in_force(bpf_map_lookup_elem(hosts, &key)))
		return true;
	for (int tries = 0; tries < 128; tries++) {
		const struct ban_value *ban = bpf_map_lookup_elem(&ban_table, &key);

		if (!ban || is_in_force(ban))
			return !!ban;
		key.bits = ban->bits - 1;
	}
	return false;
}

/* All ones if there is no such word, since the table then has to answer. */
static __always_inline __u64 large_filter_word(__u32 filter, __u32 place)
{
	__u32 slot = filter & 1, index = place & filter >> 1;
	void *words = bpf_map_lookup_elem(&ban_filters, &slot);
	const __u64 *word = words ? bpf_map_lookup_elem(words, &index) : NULL;

	return word ? *word : ~0ULL;
}

static __always_inline bool is_banned(__u64 high, __u64 low, bool ipv6)
{
	const volatile struct live *shared = live();
	__u32 levels = shared->ban_levels >> (ipv6 ? BAN_LEVELS : 0);

#pragma unroll
	for (__u32 level = 0; level < BAN_LEVELS; level++) {
		struct hash hash;
		__u32 filter;
		__u64 word;

		if (!((levels % (1 << BAN_LEVELS)) >> level))
			break;
		if (!((levels >> level) & 1))
			continue;
		hash = ban_hash(shared->ban_seed, high, low, ban_level_bits(ipv6, level));
		filter = shared->ban_filter;
		word = likely(!filter) ? shared->ban_words[hash.place % BAN_WORDS] :
					 large_filter_word(filter, hash.place);
		if (unlikely(bloom_word_has(word, hash, BLOOM_HASHES)))
			return is_in_ban_table(high, low, ipv6);
	}
	return false;
}
