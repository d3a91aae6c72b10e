// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/tc.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/log.h"

/* Debian 12's headers are older than tcx. */
#define TCX_INGRESS 46
#define TCX_FIRST (1 << 3)

#define CLSACT_HANDLE 0xb100
/* Behind another filter, ours might never run. Among BPF filters of one priority, the newest is
 * first. */
#define CLSACT_PRIORITY 1

#define MAX_STUB_MAPS 8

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

/*
 * An interface that was renamed and loaded again has the stub of its new name where the old one's
 * was. Each reads its own control map. Without one to compare, a stub is taken for a leftover.
 */
static bool is_anothers_stub(const struct filter *filter, uint32_t program_id)
{
	uint32_t maps[MAX_STUB_MAPS] = {}, control = map_info(filter->fds[PIN_CONTROL]).id;
	__cleanup_fd int fd = bpf_prog_get_fd_by_id(program_id);
	struct bpf_prog_info info;

	memset(&info, 0, sizeof(info));
	info.nr_map_ids = ARRAY_SIZE(maps);
	info.map_ids = (uintptr_t)maps;
	if (!control || bpf_obj_get_info_by_fd(fd, &info, &(uint32_t){ sizeof(info) }))
		return false;
	for (size_t at = 0; at < ARRAY_SIZE(maps); at++)
		if (maps[at] == control)
			return false;
	return true;
}

static bool clsact_has(const struct filter *filter, unsigned int ifindex, enum hook hook,
		       enum hook stub)
{
	struct clsact at;

	clsact_locate(&at, ifindex, hook, stub);
	return ifindex && !bpf_tc_query(&at.where, &at.place) &&
	       !is_anothers_stub(filter, at.place.prog_id);
}

static int clsact_detach(const struct filter *filter, unsigned int ifindex, enum hook hook)
{
	struct clsact at;

	clsact_locate(&at, ifindex, hook, hook);
	if (clsact_has(filter, ifindex, hook, hook) && bpf_tc_detach(&at.where, &at.place))
		return fail_errno("cannot detach from TC on %s", filter->name);
	return 0;
}

static int clsact_attach(const struct filter *filter, unsigned int ifindex, enum hook hook,
			 int stub_fd)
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
		return fail(
			error, "cannot attach at TC on %s: %s%s", filter->name, strerror(-error),
			error == -EINVAL ?
				"; if `tc filter` shows another filter at priority 1, move it to a later one" :
				"");
	/* A plain ingress qdisc accepts an egress filter, and runs it at ingress. */
	if (hook == TC_EGRESS && clsact_has(filter, ifindex, TC_INGRESS, TC_EGRESS)) {
		clsact_detach(filter, ifindex, hook);
		return fail(
			-EEXIST,
			"%s has an ingress qdisc, which leaves no egress hook for names; replace it with clsact, which takes the same filters",
			filter->name);
	}
	return 0;
}

bool tc_is_attached(const struct filter *filter, unsigned int ifindex, enum hook hook)
{
	/* A tcx link has its interface where an XDP link does. */
	if (filter->fds[PIN_TC_INGRESS + hook] >= 0)
		return ifindex &&
		       filter_link_info(filter, PIN_TC_INGRESS + hook).xdp.ifindex == ifindex;
	return clsact_has(filter, ifindex, hook, hook);
}

/* First in line, because a program that accepts a packet ends the hook's run. */
int tc_attach(struct filter *filter, unsigned int ifindex, enum hook hook, int stub_fd)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .flags = TCX_FIRST);
	int link = filter_unlink(filter, PIN_TC_INGRESS + hook);

	if (link)
		return link;
	link = bpf_link_create(stub_fd, (int)ifindex, TCX_INGRESS + hook, &options);
	if (link == -EINVAL || link == -EOPNOTSUPP)
		return clsact_attach(filter, ifindex, hook, stub_fd);
	if (link < 0)
		return fail_errno("cannot attach at TC on %s", filter->name);
	return filter_pin(filter, PIN_TC_INGRESS + hook, link);
}

/* The clsact qdisc stays, since other filters may be under it. */
int tc_detach(struct filter *filter, unsigned int ifindex, enum hook hook)
{
	if (filter->fds[PIN_TC_INGRESS + hook] >= 0)
		return filter_unlink(filter, PIN_TC_INGRESS + hook);
	return clsact_detach(filter, ifindex, hook);
}
