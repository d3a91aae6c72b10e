// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/ban_table.h"

#include <bpf/bpf.h>
#include <sys/random.h>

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

/* Both are sorted, so this is a merge. */
static struct difference difference_of(const struct array *before, const struct array *after)
{
	size_t olds = array_count(before, struct ban), news = array_count(after, struct ban);
	const struct ban *old = before->data, *new = after->data;
	struct difference difference = {};

	while (olds || news) {
		int order = !news ? -1 : !olds ? 1 : ban_compare(old, new);

		if (order < 0)
			*array_push(&difference.removed, struct ban) = *old;
		else if (order > 0)
			*array_push(&difference.added, struct ban) = *new;
		else if (old->expiry_ms != new->expiry_ms)
			*array_push(&difference.extended, struct ban) = *new;
		if (order <= 0) {
			old++;
			olds--;
		}
		if (order >= 0) {
			new ++;
			news--;
		}
	}
	return difference;
}

/* Single addresses have a hash table, and wider bans a trie. */
static struct array part_of(const struct array *bans, bool hosts)
{
	struct array part = {};

	array_for_each(ban, bans, const struct ban)
		if ((ban->length == family_bits(ban->family)) == hosts)
			*array_push(&part, struct ban) = *ban;
	return part;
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

/* Programs tell the time from boot, which was at `boot_ms` in Unix time. */
static struct ban_value value_of(const struct ban *ban, int64_t boot_ms)
{
	uint64_t expiry_ns = ~0ULL;

	if (ban->expiry_ms != BAN_FOREVER)
		expiry_ns = (uint64_t)MAX(ban->expiry_ms - boot_ms, 0) * NS_A_MS;
	return (struct ban_value){ expiry_ns, FAMILY_BITS + ban->length };
}

static int store(int table_fd, const struct array *bans)
{
	int64_t boot_ms = clock_ms(CLOCK_REALTIME) - clock_ms(CLOCK_BOOTTIME);
	__cleanup_array struct array keys = keys_of(bans), values = {};
	uint32_t count = array_count(bans, struct ban);

	array_for_each(ban, bans, const struct ban)
		*array_push(&values, struct ban_value) = value_of(ban, boot_ms);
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

/* With no expiry, so that it counts as changed. */
static struct ban ban_of(const struct ban_key *key)
{
	return (struct ban){
		.first = span_of_bytes(key->ipv6, key->address, false).first,
		.family = key->ipv6,
		.length = key->bits - FAMILY_BITS,
	};
}

static int read_table(int table_fd, struct array *bans)
{
	struct ban_key key, *before = NULL;

	for (; !bpf_map_get_next_key(table_fd, before, &key); before = &key)
		*array_push(bans, struct ban) = ban_of(&key);
	if (errno != ENOENT)
		return fail_errno("cannot read the kernel's bans");
	bans_sort(bans);
	return 0;
}

/* Makes one table go from its part of `old` to its part of `new`. */
static int update_table(int table_fd, const struct array *old, const struct array *new, bool hosts)
{
	__cleanup_array struct array before = part_of(old, hosts), after = part_of(new, hosts);
	__cleanup(difference_free) struct difference difference = difference_of(&before, &after);
	int error = erase(table_fd, &difference.removed);

	return error ?: store(table_fd, &difference.added) ?: store(table_fd, &difference.extended);
}

static int rebuild(struct filter *shared, struct live *live, const struct array *bans)
{
	__cleanup_fd int hosts_fd = bpf_map_create(
		BPF_MAP_TYPE_HASH, "host_bans", sizeof(struct ban_key), sizeof(struct ban_value),
		ban_capacity_for(array_count(bans, struct ban)), NULL);
	__cleanup_array struct array found = {};
	int error, table_fd = shared->fds[PIN_BAN_TABLE];

	if (hosts_fd < 0)
		return fail_errno("cannot make room for the bans");
	if (update_table(hosts_fd, &found, bans, true) || read_table(table_fd, &found))
		return -EIO;
	if (bpf_map_update_elem(shared->fds[PIN_BAN_HOSTS], &(uint32_t){ 0 }, &hosts_fd, BPF_ANY))
		return fail_errno("cannot install the bans");
	error = update_table(table_fd, &found, bans, false);
	return error ?: ban_filter_rebuild(shared, live, bans);
}

/* Returns 1, having changed nothing, if the bans have outgrown their filter. */
static int amend(const struct filter *shared, struct live *live, const struct array *old,
		 const struct array *new)
{
	__cleanup(difference_free) struct difference difference = {};
	__cleanup(ban_filter_close) struct ban_filter filter = {};
	__cleanup_fd int hosts_fd = map_inner(shared->fds[PIN_BAN_HOSTS], 0);
	int result;

	if (hosts_fd < 0)
		return 1;
	result = ban_filter_open(&filter, shared, live, array_count(new, struct ban));
	if (result)
		return result;
	difference = difference_of(old, new);
	array_for_each(ban, &difference.added, const struct ban)
		ban_filter_add(&filter, ban);
	array_for_each(ban, &difference.removed, const struct ban)
		ban_filter_remove(&filter, ban);
	result = update_table(hosts_fd, old, new, true);
	return result ?: update_table(shared->fds[PIN_BAN_TABLE], old, new, false);
}

int ban_table_update(struct filter *shared, struct live *live, const struct array *old,
		     const struct array *new)
{
	int result;

	/* Until there is a first ban, nothing is made. */
	if (!new->bytes && !live->ban_seed)
		return 0;
	if (!live->ban_seed && getrandom(&live->ban_seed, sizeof(live->ban_seed), 0) < 0)
		return fail_errno("cannot get a random hash key");
	result = old ? amend(shared, live, old, new) : 1;
	if (result > 0)
		result = rebuild(shared, live, new);
	if (!result)
		__atomic_store_n(&live->ban_levels, ban_levels_of(new), __ATOMIC_RELEASE);
	return result;
}
