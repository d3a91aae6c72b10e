// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * A minimal DNS filter on an LPM trie. A key is a name's wire form backwards, so a listed name is
 * a prefix of its subdomains, and ends at a label's length.
 */
#include "contestant.bpf.h"

#define DNS_PORT 53
#define DNS_HEADER_BYTES 12
#define NAME_MAX_BYTES 255

/* The loader sizes this, with keys no longer than the list needs. */
struct {
	__uint(type, BPF_MAP_TYPE_LPM_TRIE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(value_size, 1);
} names SEC(".maps");

/* A name is written downwards from the middle, which reverses it in one pass. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, 2 * (sizeof(__u32) + NAME_MAX_BYTES));
} scratch SEC(".maps");

const volatile __u32 longest_name;

static __always_inline const __u8 *question(struct __sk_buff *skb)
{
	const struct iphdr *ip = header_after_ethernet(skb->data, skb->data_end, ETH_P_IP,
						       sizeof(*ip) + sizeof(struct udphdr));
	const struct udphdr *udp;

	if (!ip || ip->protocol != IPPROTO_UDP)
		return NULL;
	udp = (const void *)(ip + 1);
	return udp->dest == bpf_htons(DNS_PORT) ? (const __u8 *)(udp + 1) + DNS_HEADER_BYTES : NULL;
}

SEC("tc")
int name_trie(struct __sk_buff *skb)
{
	__u8 *key = bpf_map_lookup_elem(&scratch, &(__u32){ 0 });
	const __u8 *name = question(skb), *end = (void *)(long)skb->data_end;
	__u32 length;

	if (!name || !key)
		return TC_ACT_UNSPEC;
	key += NAME_MAX_BYTES;
	for (length = 0; length < NAME_MAX_BYTES && name + 1 <= end && *name; length++, name++)
		(--key)[sizeof(__u32)] = *name >= 'A' && *name <= 'Z' ? *name | 0x20 : *name;
	*(__u32 *)key = 8 * (length < longest_name ? length : longest_name);
	if (!bpf_map_lookup_elem(&names, key))
		return TC_ACT_UNSPEC;
	count_drop();
	return TC_ACT_SHOT;
}
