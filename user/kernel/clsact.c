// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/clsact.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/log.h"

#define CLSACT_HANDLE 0xb100
/*
 * Behind another filter, ours might never run. Among BPF filters of one priority, the newest is
 * first.
 */
#define CLSACT_PRIORITY 1

#define MAX_STUB_MAPS 8

/* Every installation uses the same place, and only a stub's maps tell whose it is. */
enum occupant {
	NOBODY,
	OUR_STUB,
	LEFTOVER, /* a stub that has outlived its pins */
	STRANGER, /* another program, or the stub of another pin folder or interface name */
};

struct clsact {
	struct bpf_tc_hook where;
	struct bpf_tc_opts place;
};

/* libbpf insists on zeros in the padding too, which an initialiser does not promise. */
static void clsact_locate(struct clsact *at, unsigned int ifindex, enum hook hook, enum hook stub)
{
	memset(at, 0, sizeof(*at));
	at->where.sz = sizeof(at->where);
	at->where.ifindex = (int)ifindex;
	at->where.attach_point = hook == TC_INGRESS ? BPF_TC_INGRESS : BPF_TC_EGRESS;
	at->place.sz = sizeof(at->place);
	at->place.handle = CLSACT_HANDLE + stub;
	at->place.priority = CLSACT_PRIORITY;
}

/* What one of a stub's maps says about its owner. */
enum sign {
	OUR_CONTROL = 1 << 0,
	OUR_DISPATCH = 1 << 1,
	COMMITTED = 1 << 2, /* its first load is over */
	EMPTIED = 1 << 3,   /* the kernel empties an array of programs when its last pin goes */
};

static int sign_of_unknown_map(uint32_t id)
{
	__cleanup_fd int fd = bpf_map_get_fd_by_id(id);
	struct bpf_map_info info;
	struct control control;
	int result;

	if (fd < 0)
		return fail_errno("cannot open BPF map %u", id);
	result = map_inspect(fd, &info);
	if (result)
		return result;
	if (info.type == BPF_MAP_TYPE_PROG_ARRAY) {
		result = map_has_program(fd);
		return result ? MIN(result, 0) : EMPTIED;
	}
	if (info.type != BPF_MAP_TYPE_ARRAY || info.value_size != sizeof(control))
		return 0;
	if (bpf_map_lookup_elem(fd, &(uint32_t){ 0 }, &control))
		return fail_errno("cannot read BPF map %u", id);
	return control.generation ? COMMITTED : 0;
}

static int sign_of_map(const struct filter *filter, uint32_t id)
{
	int control = map_id(filter->fds[PIN_CONTROL]), dispatch;

	if (control < 0 || (uint32_t)control == id)
		return control < 0 ? control : OUR_CONTROL;
	dispatch = map_id(filter->fds[PIN_TC_DISPATCH]);
	if (dispatch < 0 || (uint32_t)dispatch == id)
		return dispatch < 0 ? dispatch : OUR_DISPATCH;
	return sign_of_unknown_map(id);
}

/* An enum occupant, or an error. */
static int identify(const struct filter *filter, uint32_t program_id)
{
	__cleanup_fd int fd = bpf_prog_get_fd_by_id(program_id);
	uint32_t maps[MAX_STUB_MAPS] = {};
	struct bpf_prog_info info;
	int signs = 0;

	if (fd == -ENOENT)
		return NOBODY;
	memset(&info, 0, sizeof(info));
	info.nr_map_ids = ARRAY_SIZE(maps);
	info.map_ids = (uintptr_t)maps;
	if (fd < 0 || bpf_obj_get_info_by_fd(fd, &info, &(uint32_t){ sizeof(info) }))
		return fail_errno("cannot inspect the TC program on %s", filter->name);
	for (size_t at = 0; at < ARRAY_SIZE(maps) && maps[at]; at++) {
		int sign = sign_of_map(filter, maps[at]);

		if (sign < 0)
			return sign;
		if (sign == OUR_CONTROL)
			return OUR_STUB;
		signs |= sign;
	}
	return signs & OUR_DISPATCH || signs == (COMMITTED | EMPTIED) ? LEFTOVER : STRANGER;
}

/* Who is at `hook` in the place that is meant for `stub`: an enum occupant, or an error. */
static int find_occupant(const struct filter *filter, unsigned int ifindex, enum hook hook,
			 enum hook stub)
{
	struct clsact at;
	int error;

	clsact_locate(&at, ifindex, hook, stub);
	error = bpf_tc_query(&at.where, &at.place);
	/* In turn: no such filter, no qdisc or BPF filter at all, no interface, and no TC. */
	if (error == -ENOENT || error == -EINVAL || error == -ENODEV || error == -EOPNOTSUPP)
		return NOBODY;
	if (error)
		return fail_errno("cannot tell what is at TC on %s", filter->name);
	return identify(filter, at.place.prog_id);
}

int clsact_is_attached(const struct filter *filter, unsigned int ifindex, enum hook hook)
{
	int occupant = find_occupant(filter, ifindex, hook, hook);

	return occupant < 0 ? occupant : occupant == OUR_STUB;
}

int clsact_detach(const struct filter *filter, unsigned int ifindex, enum hook hook)
{
	int occupant = find_occupant(filter, ifindex, hook, hook);
	struct clsact at;

	if (occupant != OUR_STUB && occupant != LEFTOVER)
		return MIN(occupant, 0);
	clsact_locate(&at, ifindex, hook, hook);
	if (bpf_tc_detach(&at.where, &at.place))
		return fail_errno("cannot detach from TC on %s", filter->name);
	return 0;
}

static const char *advice_for(int error)
{
	if (error == -EINVAL)
		return "; if `tc filter` shows another filter at priority 1, move it to a later one";
	if (error == -EEXIST)
		return "; before Linux 6.6 only one bloomxdp filter fits, so unload the one that `tc filter` shows";
	return "";
}

/* A plain ingress qdisc accepts an egress filter, and runs it at ingress. */
static int check_egress(const struct filter *filter, unsigned int ifindex)
{
	int occupant = find_occupant(filter, ifindex, TC_INGRESS, TC_EGRESS);

	if (occupant >= 0 && occupant != OUR_STUB)
		return 0;
	clsact_detach(filter, ifindex, TC_EGRESS);
	if (occupant < 0)
		return occupant;
	return fail(
		-EEXIST,
		"%s has an ingress qdisc, which leaves no egress hook for names; replace it with clsact, which takes the same filters",
		filter->name);
}

int clsact_attach(const struct filter *filter, unsigned int ifindex, enum hook hook, int stub_fd)
{
	struct clsact at;
	int error;

	clsact_locate(&at, ifindex, hook, hook);
	error = bpf_tc_hook_create(&at.where);
	if (error && error != -EEXIST)
		return fail(error, "cannot add a clsact qdisc to %s: %s", filter->name,
			    strerror(-error));
	at.place.prog_fd = stub_fd;
	error = bpf_tc_attach(&at.where, &at.place);
	if (error)
		return fail(error, "cannot attach at TC on %s: %s%s", filter->name,
			    strerror(-error), advice_for(error));
	return hook == TC_EGRESS ? check_egress(filter, ifindex) : 0;
}
