// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/ban_table.h"

#include <bpf/bpf.h>

#include "base/clock.h"
#include "base/log.h"

#define FAMILY_BITS 8

struct difference {
	struct array added;
	struct array extended;
	struct array removed;
};

static void difference_free(struct difference *difference)
{
	array_free(&difference->added);
	array_free(&difference->extended);
	array_free(&difference->removed);
}

static struct difference difference_of(const struct array *before, const struct array *after)
{
	size_t olds = array_count(before, struct ban), news = array_count(after, struct ban);
	const struct ban *old = before->data, *new = after->data;
	struct difference difference = {};

	while (olds || news) {
		int order = !news ? -1 : !olds ? 1 : ban_compare(old, new);

		if (order < 0)
			*array_push(&difference.removed, struct ban) = *old;
		else if (order > 0 || old->expiry_ms != new->expiry_ms)
			*array_push(order ? &difference.added : &difference.extended, struct ban) =
				*new;
		old += order <= 0;
		olds -= order <= 0;
		new += order >= 0;
		news -= order >= 0;
	}
	return difference;
}

static struct array keys_of(const struct array *bans)
{
	struct array keys = {};

	array_for_each(ban, bans, const struct ban) {
		struct ban_key key = { FAMILY_BITS + ban->length, .ipv6 = ban->family };

		address_to_bytes(ban->family, ban->first, key.address);
		*array_push(&keys, struct ban_key) = key;
	}
	return keys;
}

static int store(int table_fd, const struct array *bans)
{
	int64_t boot_ms = clock_ms(CLOCK_REALTIME) - clock_ms(CLOCK_BOOTTIME);
	__cleanup_array struct array keys = keys_of(bans), values = {};
	uint32_t count = array_count(bans, struct ban);

	array_for_each(ban, bans, const struct ban)
		*array_push(&values, struct ban_value) =
			(struct ban_value){ ban->expiry_ms == BAN_FOREVER ?
						    ~0ULL :
						    (uint64_t)MAX(ban->expiry_ms - boot_ms, 0) *
							    NS_A_MS,
					    FAMILY_BITS + ban->length };
	if (count && bpf_map_update_batch(table_fd, keys.data, values.data, &count, NULL))
		return fail_errno("the kernel refused the bans");
	return 0;
}

static int erase(int table_fd, const struct array *bans)
{
	__cleanup_array struct array keys = keys_of(bans);

	/* One at a time, because a batch would stop at a key that is missing. */
	array_for_each(key, &keys, const struct ban_key)
		if (bpf_map_delete_elem(table_fd, key) && errno != ENOENT)
			return fail_errno("cannot lift a ban");
	return 0;
}

/* With no expiry, so that each one counts as changed. */
static int read_table(int table_fd, struct array *bans)
{
	struct ban_key key;

	for (const void *before = NULL; !bpf_map_get_next_key(table_fd, before, &key);
	     before = &key)
		*array_push(bans, struct ban) =
			(struct ban){ span_of_bytes(key.ipv6, key.address, false).first, 0,
				      key.ipv6, .length = key.bits - FAMILY_BITS };
	if (errno != ENOENT)
		return fail_errno("cannot read the kernel's bans");
	bans_sort(bans);
	return 0;
}

int ban_table_update(struct filter *shared, struct live *live, const struct array *old,
		     const struct array *new)
{
	__cleanup(difference_free) struct difference difference = {};
	__cleanup(ban_filter_close) struct ban_filter filter = {};
	__cleanup_array struct array found = {};
	int table_fd = shared->fds[PIN_BAN_TABLE];
	int result = old ? 0 : read_table(table_fd, &found);

	if (result || !(new->bytes || (old ?: &found)->bytes))
		return result;
	difference = difference_of(old ?: &found, new);
	result = store(table_fd, &difference.added) ?: store(table_fd, &difference.extended);
	if (!result)
		result =
			old ? ban_filter_open(&filter, shared, live, array_count(new, struct ban)) :
			      1;
	if (result > 0) {
		result = ban_filter_rebuild(shared, live, new);
	} else if (!result) {
		array_for_each(ban, &difference.added, const struct ban)
			ban_filter_add(&filter, ban);
		array_for_each(ban, &difference.removed, const struct ban)
			ban_filter_remove(&filter, ban);
	}
	if (result)
		return result;
	__atomic_store_n(&live->ban_levels, ban_levels_of(new), __ATOMIC_RELEASE);
	return erase(table_fd, &difference.removed);
}
