// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Fills the stock maps from a file of LPM trie keys and pins the programs that use them. */
#include <bpf/bpf.h>
#include <err.h>
#include <string.h>
#include <sys/param.h>

#include "baselines.skel.h"
#include "tool.h"

struct entry {
	__u32 length;
	__u8 address[];
};

struct entries {
	const void *records;
	size_t count, address_size, record_size;
};

static const struct entry *entry_at(const struct entries *entries, size_t index)
{
	return entries->records + index * entries->record_size;
}

static bool is_host(const struct entries *entries, size_t index)
{
	return entry_at(entries, index)->length == entries->address_size * 8;
}

static void size_map(struct bpf_map *map, size_t key_size, size_t count)
{
	must(bpf_map__set_key_size(map, key_size), "size a key");
	must(bpf_map__set_max_entries(map, MAX(count, 1)), "size a map");
}

static void size_maps(struct baselines_bpf *baselines, const struct entries *entries)
{
	size_t hosts = 0;

	for (size_t i = 0; i < entries->count; i++)
		hosts += is_host(entries, i);
	baselines->rodata->has_subnets = hosts < entries->count;
	size_map(baselines->maps.hosts, entries->address_size, hosts);
	size_map(baselines->maps.host_filter, 0, hosts);
	must(bpf_map__set_value_size(baselines->maps.host_filter, entries->address_size),
	     "size a value");
	size_map(baselines->maps.subnets, entries->record_size, entries->count - hosts);
	size_map(baselines->maps.everything, entries->record_size, entries->count);
}

static void insert(struct bpf_map *map, const void *key, const void *value)
{
	must(bpf_map_update_elem(bpf_map__fd(map), key, value, BPF_ANY), "fill a map");
}

static void fill_maps(struct baselines_bpf *baselines, const struct entries *entries)
{
	const __u8 list = 1;

	for (size_t i = 0; i < entries->count; i++) {
		const struct entry *entry = entry_at(entries, i);

		insert(baselines->maps.everything, entry, &list);
		if (is_host(entries, i)) {
			insert(baselines->maps.hosts, entry->address, &list);
			insert(baselines->maps.host_filter, NULL, entry->address);
		} else {
			insert(baselines->maps.subnets, entry, &list);
		}
	}
}

int main(int argc, char **argv)
{
	struct baselines_bpf *baselines = baselines_bpf__open();
	struct entries entries;

	if (argc != 4)
		errx(2, "usage: baselines 4|6 ENTRIES PIN-FOLDER");
	if (!baselines)
		err(1, "cannot open the baselines");
	baselines->rodata->ipv6 = !strcmp(argv[1], "6");
	entries.address_size = baselines->rodata->ipv6 ? 16 : 4;
	entries.record_size = sizeof(struct entry) + entries.address_size;
	entries.records = map_records(argv[2], entries.record_size, &entries.count);

	size_maps(baselines, &entries);
	must(baselines_bpf__load(baselines), "load the baselines");
	fill_maps(baselines, &entries);
	must(bpf_object__pin_programs(baselines->obj, argv[3]), "pin the baselines");
	baselines_bpf__destroy(baselines);
	return 0;
}
