/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the BPF sources expect of libbpf's headers and of the kernel. */
#pragma once

#include <stdlib.h>
#include <string.h>

#define __sk_buff kernel_sk_buff
#include "../../../vmlinux.h"
#undef __sk_buff

#include <bpf/bpf_endian.h>

#include "../require.h"
#include "portable.h"

#define TC_ACT_REDIRECT 7

#define SEC(name)
#define __noinline static __attribute__((noinline))
#define __uint(name, value) int(*name)[value]
#define __type(name, value) typeof(value) *name
#define __array(name, value) typeof(value) *name[1]

/* The loader turns some maps' addresses into those of their values; see address_of_value(). */
#undef opaque
#define opaque(value) \
	((value) = _Generic((value), const void * : direct_value((long)(value)), default : (value)))

/* The kernel widens `data` and `data_end` to pointers as it loads a program. */
struct __sk_buff {
	__u32 len;
	__u32 mark;
	__u32 ingress_ifindex;
	__u32 ifindex;
	__u32 cb[5];
	__u32 gso_size;
	__u8 *data;
	__u8 *data_end;
	__u8 *whole;
	__u32 length_on_arrival;
	bool wants_names;
};

const void *direct_value(long address);
void *bpf_map_lookup_elem(const void *map, const void *key);
long bpf_map_update_elem(const void *map, const void *key, const void *value, __u64 flags);
long bpf_map_delete_elem(const void *map, const void *key);
long bpf_ringbuf_output(void *ring, const void *data, __u64 bytes, __u64 flags);
__u64 bpf_ktime_get_ns(void);
long bpf_clone_redirect(struct __sk_buff *skb, __u32 ifindex, __u64 flags);

#define bpf_ktime_get_boot_ns bpf_ktime_get_ns
#define bpf_get_prandom_u32() ((__u32)bpf_ktime_get_ns())
#define bpf_redirect(ifindex, flags) TC_ACT_REDIRECT
#define bpf_tail_call(skb, map, index) ((skb)->wants_names = true)
#define bpf_loop(turns, step, context, flags) \
	for (__u32 turn = 0, last_turn = (turns); turn < last_turn && !step(turn, context); turn++)

static inline long bpf_skb_load_bytes(const struct __sk_buff *skb, __u32 offset, void *to,
				      __u32 bytes)
{
	require(bytes);
	if ((__u64)offset + bytes > skb->len) {
		memset(to, 0, bytes);
		return -1;
	}
	memcpy(to, skb->whole + offset, bytes);
	return 0;
}

static inline long bpf_skb_store_bytes(struct __sk_buff *skb, __u32 offset, const void *from,
				       __u32 bytes, __u64 flags)
{
	if (flags || (__u64)offset + bytes > skb->len)
		return -1;
	memcpy(skb->whole + offset, from, bytes);
	return 0;
}

static inline long bpf_skb_change_tail(struct __sk_buff *skb, __u32 length, __u64 flags)
{
	require(!flags && length <= skb->length_on_arrival);
	skb->len = length;
	return 0;
}

/* In one's complement, and folded to 16 bits. */
static inline __u32 sum_of(const void *data, __u32 bytes, __u64 sum)
{
	for (__u32 at = 0; at < bytes; at++)
		sum += ((const __u8 *)data)[at] << at % 2 * 8;
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return sum;
}

static inline __s64 bpf_csum_diff(const __be32 *from, __u32 from_bytes, const __be32 *to,
				  __u32 bytes, __u32 seed)
{
	/* Linux 6.1 works in a buffer of this size. */
	require(!from && !from_bytes && bytes % 4 == 0 && bytes <= 512);
	return sum_of(to, bytes, seed);
}

static inline long bpf_l4_csum_replace(struct __sk_buff *skb, __u32 offset, __u64 from, __u64 to,
				       __u64 flags)
{
	__u16 check;

	if (from || bpf_skb_load_bytes(skb, offset, &check, sizeof(check)))
		return -1;
	check = ~sum_of(NULL, 0, to + (__u16)~check);
	if (!check && flags & BPF_F_MARK_MANGLED_0)
		check = 0xffff;
	return bpf_skb_store_bytes(skb, offset, &check, sizeof(check), 0);
}
