/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What lets one header compile for both BPF and user space. */
#pragma once

#ifdef __bpf__
#include "vmlinux.h"

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

/*
 * BPF has no conditional move, so clang turns mask arithmetic that it recognises into branches,
 * which random addresses mispredict. It also merges range checks into forms that the verifier
 * cannot follow. Hiding a value's origin prevents both.
 */
#define opaque(value) asm volatile("" : "+r"(value))

/* BPF shifts by the count's low six bits, as x86 and Arm do, but C would spend a mask on it. */
static __always_inline __u64 shift_right_mod64(__u64 value, __u64 count)
{
	asm("%0 >>= %1" : "+r"(value) : "r"(count));
	return value;
}

/* Linux 6.1 loses the bounds of a product unless the operand that it knows comes second. */
static __always_inline __u64 multiply_by_constant(__u64 value, __u64 constant)
{
	asm("%0 *= %1" : "+r"(value) : "r"(constant));
	return value;
}
#else
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/cdefs.h>

#define opaque(value) ((void)0)

static __always_inline __u64 shift_right_mod64(__u64 value, __u64 count)
{
	return value >> (count % 64);
}

static __always_inline __u64 multiply_by_constant(__u64 value, __u64 constant)
{
	return value * constant;
}
#endif

static __always_inline __u64 load_u64(const void *bytes)
{
#ifdef __bpf__
	return *(const __u64 *)bytes; /* clang would copy byte by byte; the kernel allows this */
#else
	__u64 word;

	__builtin_memcpy(&word, bytes, sizeof(word));
	return word;
#endif
}

#define EVERY_BYTE(byte) (0x0101010101010101ULL * (byte))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(long) == 8,
	       "bloomxdp needs a 64-bit little-endian machine");
