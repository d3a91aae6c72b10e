/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Which list each tag of an image stands for. */
#pragma once

#include "snapshot/snapshot.h"

struct tag_order {
	uint8_t list_of_tag[TAG_COUNT];
	uint32_t count;
};

struct tag_order tag_order_of(const struct snapshot *snapshot);

/* `tag` is from 1 to the order's count. */
static inline const struct list *tagged_list(const struct snapshot *snapshot,
					     const struct tag_order *order, uint32_t tag)
{
	return snapshot_list(snapshot, order->list_of_tag[tag]);
}
