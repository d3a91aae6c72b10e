// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/takeover.h"

#include "base/log.h"

/* The maps of bans make sense only together. */
static int unpin_bans(struct filter *filter)
{
	int error = filter_unpin_range(filter, PIN_LIVE, PIN_BAN_FILTERS);

	return error ?: filter_unpin(filter, PIN_BAN_COUNTS);
}

/* Bans come back from disk and flows are learnt again, but counters have to be carried over. */
static int set_aside(struct filter *filter, enum pin pin)
{
	int error = 0;

	/* The stubs hold these, and would never see their successors. */
	if (pin >= PIN_CONTROL && pin <= PIN_TC_DISPATCH)
		return fail(-EPROTO,
			    "the filter on %s cannot be taken over; unload it, then load again",
			    filter->name);
	if (pin <= PIN_BAN_FILTERS)
		return unpin_bans(filter);
	if (pin == PIN_COUNTERS && filter->fds[PIN_OLD_COUNTERS] < 0)
		error = filter_pin_copy(filter, PIN_OLD_COUNTERS, filter->fds[pin]);
	return error ?: filter_unpin(filter, pin);
}

static bool has_shape_of(const struct bpf_map_info *info, const struct bpf_map *map)
{
	return info->type == bpf_map__type(map) && info->key_size == bpf_map__key_size(map) &&
	       info->value_size == bpf_map__value_size(map);
}

int takeover_make_way(struct filter *filter, enum pin pin, const struct bpf_map *map)
{
	struct bpf_map_info info;
	int error;

	if (filter->fds[pin] < 0)
		return 0;
	error = map_inspect(filter->fds[pin], &info);
	if (error)
		return error;
	return has_shape_of(&info, map) ? 0 : set_aside(filter, pin);
}
