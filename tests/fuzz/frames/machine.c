// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "machine.h"

#include <sys/mman.h>
#include <unistd.h>

#include "shim.h"

int bloomxdp_peer(struct __sk_buff *skb);
int bloomxdp_names(struct __sk_buff *skb);

/* NOLINTBEGIN(bugprone-suspicious-include): the programs' maps and types are needed here. */
#include "../../../bpf/addresses_tc.bpf.c"
#define LICENSE NAMES_LICENSE
#include "../../../bpf/names.bpf.c"
/* NOLINTEND(bugprone-suspicious-include) */

/* Few enough that a short input fills a table. */
#define ENTRIES 4
#define TICK_NS 1000003
#define MAX_ARRAY_LENGTH (LIST_SLOTS > CONTACT_ROWS ? LIST_SLOTS : CONTACT_ROWS)

#define ARRAY(map, type)                                                       \
	{                                                                      \
		&(map), sizeof(type), sizeof(*(map).max_entries) / sizeof(int) \
	}
#define FLOW_TABLE(map)                                            \
	{                                                          \
		&(map), sizeof(*(map).value_size) / sizeof(int), 0 \
	}

/* Each value is an allocation of its own, so that reading past it or keeping it is caught. */
static const struct model {
	const void *map;
	size_t value_bytes;
	size_t array_length; /* 0 for a table of flows */
} models[] = {
	ARRAY(counters, struct counters),
	ARRAY(list_hits, struct list_hits),
	ARRAY(samplers, struct sampler),
	ARRAY(unlisted_sampler, struct sampler),
	ARRAY(servers, struct server_marks),
	ARRAY(scratch, struct scratch),
	ARRAY(quic_scratch, struct quic),
	ARRAY(watcher_rings, struct name_event),
	ARRAY(contacts, __u8[CONTACT_ROW_BYTES]),
	FLOW_TABLE(flows_in),
	FLOW_TABLE(flows_out),
	FLOW_TABLE(flow_texts),
	FLOW_TABLE(replies),
};

static struct contents {
	void *values[MAX_ARRAY_LENGTH];
	struct flow_key keys[ENTRIES];
	size_t added;
} contents[ARRAY_SIZE(models)];

static const struct image *image_now;
static struct live live_now;
static __u64 now_ns;

const void *direct_value(long address)
{
	if (address == (long)&image_map)
		return image_now;
	return address == (long)&live_map ? &live_now : (const void *)address;
}

__u64 bpf_ktime_get_ns(void)
{
	return now_ns += TICK_NS;
}

static size_t model_of(const void *map)
{
	for (size_t at = 0; at < ARRAY_SIZE(models); at++)
		if (models[at].map == map)
			return at;
	broken("a program uses a map that has no model");
}

static void **find_flow(struct contents *table, const void *key)
{
	for (size_t at = 0; at < ENTRIES; at++)
		if (table->values[at] && !memcmp(&table->keys[at], key, sizeof(struct flow_key)))
			return &table->values[at];
	return NULL;
}

void *bpf_map_lookup_elem(const void *map, const void *key)
{
	size_t at = model_of(map);
	__u32 index = *(const __u32 *)key;
	void **value;

	if (!models[at].array_length) {
		value = find_flow(&contents[at], key);
		return value ? *value : NULL;
	}
	if (index >= models[at].array_length)
		return NULL;
	value = &contents[at].values[index];
	return *value = *value ?: calloc(1, models[at].value_bytes);
}

long bpf_map_update_elem(const void *map, const void *key, const void *value, __u64 flags)
{
	size_t at = model_of(map), bytes = models[at].value_bytes;
	struct contents *table = &contents[at];
	void **place = find_flow(table, key), *copy = malloc(bytes);

	require(copy && flags == BPF_ANY);
	memcpy(copy, value, bytes);
	if (!place) {
		table->keys[table->added % ENTRIES] = *(const struct flow_key *)key;
		place = &table->values[table->added++ % ENTRIES];
	}
	free(*place);
	*place = copy;
	return 0;
}

long bpf_map_delete_elem(const void *map, const void *key)
{
	void **place = find_flow(&contents[model_of(map)], key);

	if (!place)
		return -1;
	free(*place);
	*place = NULL;
	return 0;
}

long bpf_ringbuf_output(void *ring, const void *data, __u64 bytes, __u64 flags)
{
	require(flags == BPF_RB_NO_WAKEUP);
	memcpy(ring, data, bytes);
	return 0;
}

static void check_sent(struct __sk_buff *skb)
{
	struct __sk_buff sent = *skb;
	struct packet packet = {};
	__u32 bytes, pseudo;

	sent.data = sent.whole;
	sent.data_end = sent.whole + sent.len;
	require(!settings.silent && sent.len <= sent.length_on_arrival);
	require(parse_packet(&sent, &packet) && packet.end == sent.len);
	require(packet.ipv6 ||
		sum_of(sent.whole + packet.ip_offset, sizeof(struct iphdr), 0) == 0xffff);
	bytes = packet.end - packet.transport_offset;
	pseudo = sum_of(&packet.key, offsetof(struct flow_key, source_port),
			bpf_htons(packet.key.protocol) + bpf_htons(bytes));
	require(sum_of(sent.whole + packet.transport_offset, bytes, pseudo) == 0xffff);
}

long bpf_clone_redirect(struct __sk_buff *skb, __u32 ifindex, __u64 flags)
{
	require(ifindex == skb->ifindex && flags <= BPF_F_INGRESS);
	check_sent(skb);
	return 0;
}

/* The programs declare their settings constant, and the loader writes them all the same. */
static void write_settings(const struct settings *chosen)
{
	char *start = (char *)&settings;
	size_t into_page = (size_t)start % getpagesize();

	require(!mprotect(start - into_page, into_page + sizeof(settings), PROT_READ | PROT_WRITE));
	asm volatile("" : "+r"(start));
	memcpy(start, chosen, sizeof(*chosen));
}

/* Coverage of this loop would only slow the search. */
static void __attribute__((no_sanitize("coverage"))) empty_maps(void)
{
	for (size_t map = 0; map < ARRAY_SIZE(contents); map++)
		for (size_t at = 0; at < (models[map].array_length ?: ENTRIES); at++)
			free(contents[map].values[at]);
	memset(contents, 0, sizeof(contents));
}

void machine_start(const struct image *image, const struct settings *chosen, bool watched)
{
	empty_maps();
	write_settings(chosen);
	image_now = image;
	live_now.watchers = live_now.unlisted_watchers = watched;
	now_ns = 0;
}

static __u8 *copy_of(const __u8 *bytes, size_t length)
{
	__u8 *copy = malloc(length);

	require(copy);
	return memcpy(copy, bytes, length);
}

enum fate machine_run(const struct arrival *arrival)
{
	__u32 first_buffer = min(arrival->first_buffer, arrival->length);
	struct __sk_buff skb = {
		.len = arrival->length,
		.ingress_ifindex = !arrival->egress || arrival->forwarded,
		.ifindex = 1,
		.cb[CB_EGRESS] = arrival->egress,
		.gso_size = arrival->gso_size,
		.data = copy_of(arrival->bytes, first_buffer),
		.whole = copy_of(arrival->bytes, arrival->length),
		.length_on_arrival = arrival->length,
	};
	int verdict;

	skb.data_end = skb.data + first_buffer;
	verdict = bloomxdp_peer(&skb);
	if (skb.wants_names)
		verdict = bloomxdp_names(&skb);
	if (verdict == FRAME_PASS)
		require(skb.len == arrival->length && !memcmp(skb.whole, arrival->bytes, skb.len));
	else if (verdict == TC_ACT_REDIRECT)
		check_sent(&skb);
	else
		require(verdict == FRAME_DROP);
	free(skb.data);
	free(skb.whole);
	return verdict == FRAME_PASS ? FATE_PASSED :
	       verdict == FRAME_DROP ? FATE_DROPPED :
				       FATE_ANSWERED;
}
