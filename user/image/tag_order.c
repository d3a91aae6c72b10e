// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/tag_order.h"

struct tag_order tag_order_of(const struct snapshot *snapshot)
{
	struct tag_order order = {};

	for (enum action action = 0; action < ACTION_PASS; action++)
		for (size_t index = 0; index < snapshot_count(snapshot); index++)
			if (snapshot_list(snapshot, index)->info.action == action)
				order.list_of_tag[++order.count] = index;
	return order;
}
