// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/ban_filter.h"

#include <bpf/bpf.h>

#include "base/log.h"

#define BANS_A_WORD 4
#define GROWTH 2
#define WORD_BITS 64

size_t ban_capacity_for(size_t bans)
{
	size_t capacity = BAN_WORDS * BANS_A_WORD;

	while (capacity < bans)
		capacity *= GROWTH;
	return capacity;
}

void ban_filter_close(struct ban_filter *filter)
{
	map_unview(&filter->large);
	map_unview(&filter->counts);
}

static uint32_t level_of(const struct ban *ban)
{
	uint32_t level = 0;

	while (ban_level_bits(ban->family, level) > ban->length)
		level++;
	return level;
}

uint32_t ban_levels_of(const struct array *bans)
{
	uint32_t levels = 0;

	array_for_each(ban, bans, const struct ban)
		levels |= 1U << (ban->family * BAN_LEVELS + level_of(ban));
	return levels;
}

/* A full counter stays full, since it no longer knows when to clear its bit. */
static void count_ban(struct ban_filter *filter, const struct ban *ban, int change)
{
	u128 address = ban->first << (128 - family_bits(ban->family));
	struct hash hash = ban_hash(filter->live->ban_seed, address >> 64, address,
				    ban_level_bits(ban->family, level_of(ban)));
	uint64_t index = hash.place & (filter->word_count - 1);
	uint64_t positions = bloom_positions(hash, BLOOM_HASHES);
	uint8_t *counts = (uint8_t *)filter->counts.data + index * WORD_BITS;
	uint64_t word = filter->words[index];

	for (int nth = 0; nth < BLOOM_HASHES; nth++, positions >>= 6) {
		uint8_t *count = &counts[positions % WORD_BITS];
		uint64_t bit = 1ULL << (positions % WORD_BITS);

		if (*count < UINT8_MAX)
			*count += change;
		word = *count ? word | bit : word & ~bit;
	}
	__atomic_store_n(&filter->words[index], word, __ATOMIC_RELAXED);
}

void ban_filter_add(struct ban_filter *filter, const struct ban *ban)
{
	count_ban(filter, ban, 1);
}

void ban_filter_remove(struct ban_filter *filter, const struct ban *ban)
{
	count_ban(filter, ban, -1);
}

int ban_filter_open(struct ban_filter *filter, const struct filter *shared, struct live *live,
		    size_t bans)
{
	*filter = (struct ban_filter){ live, (uint64_t *)live->ban_words, .word_count = BAN_WORDS };
	if (live->ban_filter) {
		__cleanup_fd int fd = map_inner(shared->fds[PIN_BAN_FILTERS], live->ban_filter & 1);
		int error = fd < 0 ? fail_errno("cannot open the bans' Bloom filter") :
				     map_view(fd, true, &filter->large);

		if (error)
			return error;
		filter->words = filter->large.data;
		filter->word_count = array_count(&filter->large, uint64_t);
	}
	if (shared->fds[PIN_BAN_COUNTS] < 0 || bans > filter->word_count * BANS_A_WORD)
		return 1;
	return map_view(shared->fds[PIN_BAN_COUNTS], true, &filter->counts);
}

static int make_array(const char *name, uint32_t entries, uint32_t value_bytes, uint32_t flags,
		      struct array *view)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE | flags);
	__cleanup_fd int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, name, sizeof(uint32_t),
					     value_bytes, entries, &options);
	int error = fd < 0 ? fail_errno("cannot make room for the bans") : map_view(fd, true, view);

	return error ?: take_fd(&fd);
}

/* The words change one at a time, and every ban that stays has its bits before and after. */
static int switch_to(const struct filter *shared, const struct ban_filter *filter, int words_fd)
{
	struct live *live = filter->live;
	uint32_t slot = !(live->ban_filter & 1), choice = 0;

	if (filter->word_count > BAN_WORDS) {
		if (bpf_map_update_elem(shared->fds[PIN_BAN_FILTERS], &slot, &words_fd, BPF_ANY))
			return fail_errno("cannot install the bans' Bloom filter");
		choice = (filter->word_count - 1) << 1 | slot;
	} else {
		for (size_t at = 0; at < BAN_WORDS; at++)
			__atomic_store_n(&live->ban_words[at], filter->words[at], __ATOMIC_RELAXED);
	}
	__atomic_store_n(&live->ban_filter, choice, __ATOMIC_RELEASE);
	return 0;
}

int ban_filter_rebuild(struct filter *shared, struct live *live, const struct array *bans)
{
	__cleanup(ban_filter_close) struct ban_filter filter = { .live = live };
	__cleanup_fd int words_fd = -1, counts_fd = -1;

	filter.word_count = ban_capacity_for(array_count(bans, struct ban)) / BANS_A_WORD;
	words_fd = make_array("ban_words", filter.word_count, sizeof(uint64_t), BPF_F_INNER_MAP,
			      &filter.large);
	if (words_fd < 0)
		return words_fd;
	counts_fd = make_array("ban_counts", filter.word_count, WORD_BITS, 0, &filter.counts);
	if (counts_fd < 0)
		return counts_fd;
	filter.words = filter.large.data;
	array_for_each(ban, bans, const struct ban)
		ban_filter_add(&filter, ban);
	if (switch_to(shared, &filter, words_fd) || filter_unpin(shared, PIN_BAN_COUNTS))
		return -EIO;
	return filter_pin(shared, PIN_BAN_COUNTS, take_fd(&counts_fd));
}
