// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Any bytes as a list. One that reads must be sound, survive a snapshot, and be enforced. */
#include <sys/mman.h>

#include "harness.h"
#include "lists/reader.h"
#include "snapshot/file.h"

struct memory_input {
	struct input input;
	const uint8_t *next;
	size_t left;
	size_t block_bytes;
	void *block;
};

/* Each block is an allocation of its own, so that reading past it or keeping it is caught. */
static ssize_t read_block(struct input *input, const void **block)
{
	struct memory_input *memory = (struct memory_input *)input;
	size_t bytes = MIN(memory->left, memory->block_bytes);

	free(memory->block);
	*block = memory->block = memcpy(zalloc(bytes), memory->next, bytes);
	memory->next += bytes;
	memory->left -= bytes;
	return bytes;
}

static bool read_list(struct list *list, const uint8_t *data, size_t bytes)
{
	struct failure failure = {};
	/* Inputs of odd length arrive in pieces, as from a slow server. */
	struct memory_input memory = { { read_block, &failure },
				       data,
				       bytes,
				       .block_bytes = bytes % 2 ? 1 + bytes % 61 : bytes };
	__cleanup_array struct array tallies = {};
	bool was_read;

	list->info.action = ACTION_DROP;
	list_set_text(list, PART_NAME, "fuzz");
	was_read = list_read(list, &memory.input, &tallies);
	free(memory.block);
	require(was_read == !*failure.cause);
	return was_read;
}

static void check_round_trip(const struct snapshot *snapshot)
{
	__cleanup_fd int fd = memfd_create("snapshot", MFD_CLOEXEC);
	__cleanup_array struct array file = {};
	__cleanup_snapshot struct snapshot copy = {};
	off_t bytes;

	require(fd >= 0 && !snapshot_write(snapshot, fd, "memory"));
	bytes = lseek(fd, 0, SEEK_CUR);
	require(pread(fd, array_extend(&file, bytes), bytes, 0) == bytes);
	require(!snapshot_parse(&copy, &file, CHECK_ALL));
	require(snapshot_same_entries(snapshot, &copy));
	require(!memcmp(&snapshot_list(snapshot, 0)->info, &snapshot_list(&copy, 0)->info,
			sizeof(struct list_info)));
}

static void check_against_list(const struct judge *judge, const struct query *query,
			       const struct answer *answer)
{
	const struct list *list = snapshot_list(judge->snapshot, 0);
	struct span entry;
	bool by_address = query->has_address && list_find_address(list, &query->address, &entry);
	bool by_rule = query->has_subject && rules_judge(list, &query->subject, false).block;

	require((answer->verdict == VERDICT_DROP) == (by_address || by_rule));
	require((answer->verdict == VERDICT_DROP) == (answer->cause.list == list));
	require(!by_address || span_covers(&entry, &query->address));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	__cleanup_snapshot struct snapshot snapshot = {};
	__cleanup(list_free) struct list list = {};

	if (!read_list(&list, data, bytes))
		return 0;
	require(list_addresses_are_sound(&list));
	require(rules_are_sound(&list));
	require(!snapshot_add(&snapshot, &list));
	check_round_trip(&snapshot);
	ask_about_entries(&snapshot, true, 0, check_against_list);
	return 0;
}
