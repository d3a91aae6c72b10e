/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Where each rival layout keeps an IPv4 key. The builders and the BPF programs share this. */
#pragma once

struct shape {
	__u64 seed;
	/* How many words, lines, buckets or slots a key may start at. */
	__u32 places;
	/* One-word Bloom: bits set a key. Binary fuse: log2 of a segment. Radix: search steps. */
	__u32 detail;
	/* The highest index allowed, where the verifier cannot work that out. */
	__u64 end;
};

#define SHARED static inline __attribute__((always_inline))
#define SHAPE const volatile struct shape *shape

SHARED __u64 hash_key(SHAPE, __u32 key)
{
	__u64 hash = (key ^ shape->seed) * 0x9e3779b97f4a7c15;

	return (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
}

/* Invertible, so a table need not store the bits that a key's place implies. */
SHARED __u32 permute_key(SHAPE, __u32 key)
{
	key = (key ^ shape->seed) * 0x9e3779b1;
	return (key ^ key >> 16) * 0x85ebca6b;
}

SHARED __u64 place_of(SHAPE, __u32 hash)
{
	return (__u64)hash * shape->places >> 32;
}

/* Stands in for the list id, so that a lookup's answer can be checked. Never 0. */
SHARED __u8 list_of(__u32 key)
{
	return key | 1;
}

/* Bloom filter with all of a key's bits in one word. */
SHARED __u64 word_bit(__u64 hash, int which)
{
	return 1ULL << (hash >> 6 * which & 63);
}

/* From four to six bits. The verifier deletes the tests. */
SHARED __u64 word_bits(SHAPE, __u64 hash)
{
	__u64 bits = word_bit(hash, 0) | word_bit(hash, 1) | word_bit(hash, 2) | word_bit(hash, 3);

	if (shape->detail == 4)
		return bits;
	bits |= word_bit(hash, 4);
	return shape->detail == 5 ? bits : bits | word_bit(hash, 5);
}

/* Bloom filter with one bit in each word of a cache line. */
#define LINE_WORDS 8

SHARED __u32 line_bit(__u64 hash, int word)
{
	return hash * 0x9e3779b97f4a7c15 >> (16 + 6 * word) & 63;
}

/* Cuckoo filter: buckets of four 12-bit fingerprints. */
#define PRINT_BUCKET_BYTES 6
#define PRINT_BITS 12
#define PRINT_MASK 0xfffULL

SHARED __u64 cuckoo_print(__u64 hash)
{
	return ((__u64)(__u32)hash * PRINT_MASK >> 32) + 1;
}

SHARED __u64 other_print_bucket(SHAPE, __u64 bucket, __u32 print)
{
	__s64 other = place_of(shape, print * 0x9e3779b1) - bucket;

	return other + (shape->places & other >> 63);
}

/*
 * Quotient filter: a slot holds a 10-bit remainder, and how far its own run has been pushed along.
 * That offset replaces the usual metadata bits, since BPF has no instructions to rank and select.
 */
#define OFFSET_BITS 6
#define OFFSET_MASK 63
#define RUN_MAX 16

SHARED __u32 quotient_remainder(__u64 hash)
{
	return ((__u64)(__u32)hash * 1023 >> 32) + 1;
}

/* Binary fuse filter: three bytes, in consecutive segments, whose XOR is the fingerprint. */
SHARED void fuse_slots(SHAPE, __u64 hash, __u64 slots[3])
{
	__u64 segment = 1ULL << shape->detail;

	slots[0] = place_of(shape, hash >> 32);
	slots[1] = (slots[0] + segment) ^ (hash & (segment - 1));
	slots[2] = (slots[0] + 2 * segment) ^ (hash >> 18 & (segment - 1));
}

SHARED __u8 fuse_print(__u64 hash)
{
	return hash ^ hash >> 32;
}

/* Exact table of cache lines. A full line spills into the next. */
#define LINE_KEYS 12
#define SPILL_MAX 32

struct key_line {
	__u32 keys[LINE_KEYS];
	__u8 lists[LINE_KEYS];
	__u32 spilled;
};

/* Exact table of sorted slots, after an index of where each place's run starts. */
SHARED __u32 radix_slot(__u32 permuted, __u8 list)
{
	return permuted << 8 | list;
}

/* Exact cuckoo table: buckets of two slots, each a 23-bit remainder, a choice bit and a list. */
#define SECOND_CHOICE 0x100
#define CUCKOO_REACH 512

SHARED __u32 cuckoo_slot(__u32 permuted, __u8 list)
{
	return permuted << 9 | list;
}

SHARED __u32 cuckoo_distance(__u32 slot)
{
	return 1 + (slot >> 9) % CUCKOO_REACH;
}
