// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/local_use.h"

#define PREFIX4(a, b, length)                             \
	{                                                 \
		(u128)(a) << 24 | (b) << 16, IPV4, length \
	}
#define PREFIX6(top, length)                     \
	{                                        \
		(u128)(top) << 112, IPV6, length \
	}

static const struct {
	u128 address;
	enum family family;
	int length;
} blocks[] = {
	PREFIX4(0, 0, 8),      PREFIX4(10, 0, 8),    PREFIX4(100, 64, 10),  PREFIX4(127, 0, 8),
	PREFIX4(169, 254, 16), PREFIX4(172, 16, 12), PREFIX4(192, 168, 16), PREFIX4(224, 0, 4),
	{ 0, IPV6, 128 },      { 1, IPV6, 128 },     PREFIX6(0xfc00, 7),    PREFIX6(0xfe80, 10),
	PREFIX6(0xff00, 8),
};

_Static_assert(ARRAY_SIZE(blocks) == LOCAL_USE_BLOCKS, "the count in the header");

struct span local_use_block(size_t at)
{
	return span_of_prefix(blocks[at].family, blocks[at].address, blocks[at].length);
}

bool is_local_use(const struct span *span)
{
	for (size_t at = 0; at < LOCAL_USE_BLOCKS; at++) {
		struct span block = local_use_block(at);

		if (span_covers(&block, span))
			return true;
	}
	return false;
}
