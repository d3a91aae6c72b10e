// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* One minimal program for each rival layout. The loader sizes the image and loads one of them. */
#include "contestant.bpf.h"

#include "layouts.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
} images SEC(".maps");

const volatile struct shape shape;

/* BPF has no conditional move, and clang turns any comparison that it recognises into a branch. */
SHARED __s64 ones_if_below(__u64 left, __u64 right)
{
	__s64 difference = left - right;

	asm("" : "+r"(difference));
	return difference >> 63;
}

SHARED bool word_bloom_has(const __u64 *words, __u32 key)
{
	__u64 hash = hash_key(&shape, key);

	return !(word_bits(&shape, hash) & ~words[place_of(&shape, hash >> 32)]);
}

SHARED bool line_bloom_has(const __u64 *words, __u32 key)
{
	__u64 hash = hash_key(&shape, key), all = 1;
	const __u64 *line = words + place_of(&shape, hash >> 32) * LINE_WORDS;

#pragma unroll
	for (int i = 0; i < LINE_WORDS; i++)
		all &= line[i] >> line_bit(hash, i);
	return all;
}

SHARED __u64 matching_prints(const void *buckets, __u64 bucket, __u64 print)
{
	const __u64 lanes = 0x001001001001;
	__u64 difference = *(__u64 *)(buckets + bucket * PRINT_BUCKET_BYTES) ^ print * lanes;

	return (difference - lanes) & ~difference & lanes << (PRINT_BITS - 1);
}

SHARED bool cuckoo_filter_has(const void *buckets, __u32 key)
{
	__u64 hash = hash_key(&shape, key), print = cuckoo_print(hash);
	__u64 first = place_of(&shape, hash >> 32);
	__u64 second = other_print_bucket(&shape, first, print);

	if (second >= shape.places)
		return false;
	return matching_prints(buckets, first, print) | matching_prints(buckets, second, print);
}

SHARED bool quotient_filter_has(const __u16 *slots, __u32 key)
{
	__u64 hash = hash_key(&shape, key);
	const __u16 *home = slots + place_of(&shape, hash >> 32);
	__u64 start = home[0] & OFFSET_MASK, length = 1 + (home[1] & OFFSET_MASK) - start;

	if (length > RUN_MAX)
		return false;
	for (__u64 i = 0; i < length; i++)
		if (home[start + i] >> OFFSET_BITS == quotient_remainder(hash))
			return true;
	return false;
}

SHARED bool binary_fuse_has(const __u8 *bytes, __u32 key)
{
	__u64 hash = hash_key(&shape, key), end = shape.end, slots[3];

	fuse_slots(&shape, hash, slots);
	if (slots[1] > end || slots[2] > end)
		return false;
	return fuse_print(hash) == (bytes[slots[0]] ^ bytes[slots[1]] ^ bytes[slots[2]]);
}

SHARED __u8 line_table_find(const struct key_line *lines, __u32 key)
{
	const struct key_line *line = lines + place_of(&shape, hash_key(&shape, key) >> 32);

	for (int spills = 0; spills < SPILL_MAX; spills++, line++) {
		__u8 list = 0;

#pragma unroll
		for (int i = 0; i < LINE_KEYS; i++)
			list |= line->lists[i] & ones_if_below(line->keys[i] ^ key, 1);
		if (list || !line->spilled)
			return list;
	}
	return 0;
}

SHARED __u8 list_if_equal(__u32 slot, __u32 wanted)
{
	return slot & ones_if_below(slot ^ wanted, 0x100);
}

SHARED __u8 radix_table_find(const __u32 *index, __u32 key)
{
	__u32 permuted = permute_key(&shape, key), highest = radix_slot(permuted, 0xff);
	const __u32 *run = index + place_of(&shape, permuted);
	__u64 start = run[0], length = (run[1] - start) & ((1 << shape.detail) - 1);
	const __u32 *slot;

	if (!length || start > shape.end)
		return 0;
	slot = index + start;
	for (__u32 steps = shape.detail; steps; steps--) {
		__u64 half = length / 2;

		slot += half & ones_if_below(slot[half], highest + 1ULL);
		length = (length + 1) / 2;
	}
	return list_if_equal(*slot, highest);
}

SHARED __u8 cuckoo_table_find(const __u32 (*buckets)[2], __u32 key)
{
	__u32 permuted = permute_key(&shape, key), wanted = cuckoo_slot(permuted, 0);
	__u64 home = place_of(&shape, permuted);
	const __u32 *first = buckets[home], *second = buckets[home + cuckoo_distance(wanted)];

	return list_if_equal(first[0], wanted) | list_if_equal(first[1], wanted) |
	       list_if_equal(second[0], wanted | SECOND_CHOICE) |
	       list_if_equal(second[1], wanted | SECOND_CHOICE);
}

SHARED int drop_if_right(__u8 list, __u32 key)
{
	return list && list != list_of(key) ? XDP_ABORTED : drop_if(list);
}

#define PROGRAM(name, verdict)                                                       \
	SEC("?xdp.frags")                                                            \
	int name(struct xdp_md *ctx)                                                 \
	{                                                                            \
		const void *image = bpf_map_lookup_elem(&images, &(__u32){ 0 });     \
		const struct iphdr *ip = network_header(ctx, ETH_P_IP, sizeof(*ip)); \
                                                                                     \
		return image && ip ? verdict : XDP_PASS;                             \
	}
#define FILTER(name) PROGRAM(name, drop_if(name##_has(image, ip->saddr)))
#define TABLE(name) PROGRAM(name, drop_if_right(name##_find(image, ip->saddr), ip->saddr))

FILTER(word_bloom)
FILTER(line_bloom)
FILTER(cuckoo_filter)
FILTER(quotient_filter)
FILTER(binary_fuse)
TABLE(line_table)
TABLE(radix_table)
TABLE(cuckoo_table)
