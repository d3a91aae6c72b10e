// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Minimal filters on the kernel's stock maps. The loader sizes the maps and their keys. */
#include "contestant.bpf.h"

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(value_size, 1);
} hosts SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_BLOOM_FILTER);
} host_filter SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LPM_TRIE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(value_size, 1);
} subnets SEC(".maps"), everything SEC(".maps");

const volatile bool ipv6;
const volatile bool has_subnets;

struct trie_key {
	__u32 length;
	__u32 address[4];
};

static __always_inline bool read_source(struct xdp_md *ctx, struct trie_key *key)
{
	if (ipv6) {
		const struct ipv6hdr *ip = network_header(ctx, ETH_P_IPV6, sizeof(*ip));

		if (!ip)
			return false;
		key->length = 128;
		__builtin_memcpy(key->address, ip->saddr, sizeof(ip->saddr));
	} else {
		const struct iphdr *ip = network_header(ctx, ETH_P_IP, sizeof(*ip));

		if (!ip)
			return false;
		key->length = 32;
		key->address[0] = ip->saddr;
	}
	return true;
}

static __always_inline bool in_hosts(struct trie_key *key)
{
	return bpf_map_lookup_elem(&hosts, key->address);
}

static __always_inline bool in_subnets(struct trie_key *key)
{
	return has_subnets && bpf_map_lookup_elem(&subnets, key);
}

SEC("xdp.frags")
int hash(struct xdp_md *ctx)
{
	struct trie_key key;

	if (!read_source(ctx, &key))
		return XDP_PASS;
	return drop_if(in_hosts(&key) || in_subnets(&key));
}

SEC("xdp.frags")
int bloom_hash(struct xdp_md *ctx)
{
	struct trie_key key;

	if (!read_source(ctx, &key))
		return XDP_PASS;
	return drop_if((!bpf_map_peek_elem(&host_filter, key.address) && in_hosts(&key)) ||
		       in_subnets(&key));
}

SEC("xdp.frags")
int lpm(struct xdp_md *ctx)
{
	struct trie_key key;

	if (!read_source(ctx, &key))
		return XDP_PASS;
	return drop_if(bpf_map_lookup_elem(&everything, &key));
}
