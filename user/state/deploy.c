// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/deploy.h"

#include <bpf/bpf.h>
#include <signal.h>
#include <sys/random.h>
#include <time.h>

#include "base/log.h"
#include "kernel/counters.h"
#include "kernel/image_map.h"
#include "kernel/programs.h"
#include "kernel/tc.h"
#include "state/settings.h"

struct slot_plan {
	bool was_used[LIST_SLOTS];
	const char *owner[LIST_SLOTS]; /* in the next generation */
	bool inherited[LIST_SLOTS];
};

/* Prefers a slot that the running generation does not count in. */
static uint8_t free_slot(const struct slot_plan *plan)
{
	int best = APPROXIMATE_SLOT - 1;

	for (int slot = best; slot >= 0; slot--)
		if (!plan->owner[slot] &&
		    (!plan->was_used[slot] || plan->was_used[best] || plan->owner[best]))
			best = slot;
	return best;
}

/* A list keeps its slot, and so its counters, for as long as it stays loaded. */
static void plan_slots(struct slot_plan *plan, struct state *next, const struct state *previous)
{
	bool placed[MAX_LISTS] = {};

	for (size_t index = 0; index < snapshot_count(&previous->snapshot); index++) {
		const struct list *old = snapshot_list(&previous->snapshot, index);
		const struct list *new = snapshot_find(&next->snapshot, old);
		uint8_t slot = previous->record.slots[index];

		plan->was_used[slot] = true;
		if (!new || placed[new - snapshot_list(&next->snapshot, 0)])
			continue;
		plan->owner[slot] = list_name(new);
		plan->inherited[slot] = true;
		next->record.slots[new - snapshot_list(&next->snapshot, 0)] = slot;
		placed[new - snapshot_list(&next->snapshot, 0)] = true;
	}
	for (size_t index = 0; index < snapshot_count(&next->snapshot); index++) {
		if (placed[index])
			continue;
		next->record.slots[index] = free_slot(plan);
		plan->owner[next->record.slots[index]] =
			list_name(snapshot_list(&next->snapshot, index));
	}
}

static int label_new_slots(const struct filter *filter, const struct slot_plan *plan, bool all)
{
	int error = 0;

	for (uint32_t slot = 0; slot < LIST_SLOTS && !error; slot++)
		if (plan->owner[slot] && (all || !plan->inherited[slot]))
			error = list_hits_reset(filter, slot, plan->owner[slot]);
	return error;
}

/* A generation's programs, and the stubs if any hook lacks one. */
struct programs {
	int addresses;
	int names;
	struct stubs stubs;
};

static void programs_close(struct programs *programs)
{
	close_fd(&programs->addresses);
	close_fd(&programs->names);
	stubs_close(&programs->stubs);
}

/* Loopback's ingress sees every packet that its egress does. */
static unsigned int tc_hooks_for(const struct state *next, const struct interface *interface)
{
	if (!snapshot_has_names(&next->snapshot))
		return 0;
	return interface->loopback ? 1 << TC_INGRESS : ALL_TC_HOOKS;
}

static int load_programs(struct programs *programs, struct filter *filter, const struct state *next,
			 const struct interface *interface, int image_fd)
{
	unsigned int hooks = tc_hooks_for(next, interface);
	struct settings settings;
	int error = settings_make(&settings, next, interface->raw_ip);

	error = error ?:
			program_load(filter, PROGRAM_ADDRESSES, image_fd, &settings,
				     &programs->addresses);
	if (hooks)
		error = error ?:
				program_load(filter, PROGRAM_NAMES, image_fd, &settings,
					     &programs->names);
	if (hooks_need_attaching(filter, next->record.options.mode) ||
	    (hooks && hooks & ~tc_attached(filter, interface->index)))
		error = error ?: stubs_load(filter, &programs->stubs);
	return error;
}

/* A negative descriptor empties the slot. */
static int set_slot(const struct filter *filter, enum pin dispatch, uint32_t side, int program_fd)
{
	int fd = filter->fds[dispatch];

	if (program_fd >= 0 ? bpf_map_update_elem(fd, &side, &program_fd, BPF_ANY) :
			      bpf_map_delete_elem(fd, &side) && errno != ENOENT)
		return fail_errno("%s: cannot %s", filter->name,
				  program_fd >= 0 ? "install the new program" :
						    "free the previous lists");
	return 0;
}

static int commit(struct filter *filter, struct control control, const struct programs *programs)
{
	struct counters totals;
	int error = counters_read(filter, &totals);

	control.side = filter->control.generation ? !filter->control.side : 0;
	control.unlisted_before = counters_unlisted(&totals);
	control.false_positives_before = totals.bloom_false_positives;
	error = error ?: set_slot(filter, PIN_DISPATCH, control.side, programs->addresses);
	error = error ?: set_slot(filter, PIN_TC_DISPATCH, control.side, programs->names);
	return error ?: filter_commit(filter, control);
}

static int switch_over(struct filter *filter, struct state *next, const struct slot_plan *plan,
		       int image_fd)
{
	__cleanup(programs_close) struct programs programs = { -1, -1, STUBS_INIT };
	struct control control = { .image_id = image_map_id(image_fd),
				   .generation = next->record.generation };
	bool fresh_counters = !filter->control.generation || filter->fds[PIN_LIST_HITS] < 0;
	enum mode mode = next->record.options.mode;
	bool attached = hooks_have_xdp(filter), attach = hooks_need_attaching(filter, mode);
	struct interface interface;
	int error = interface_find(filter, &interface);

	if (error)
		return error;
	control.hooks = tc_hooks_for(next, &interface);
	error = attached ? 0 : hooks_detach(filter);
	error = error ?: load_programs(&programs, filter, next, &interface, image_fd);
	error = error ?: state_stage(next, filter) ?: label_new_slots(filter, plan, fresh_counters);
	/* The last step is the one that takes effect: the commit, or else attaching. */
	if (attached) {
		error = error ?:
				tc_attach(filter, interface.index, control.hooks,
					  programs.stubs.tc);
		if (attach)
			error = error ?: hooks_attach(filter, &interface, mode, programs.stubs.xdp);
		return error ?: commit(filter, control, &programs);
	}
	error = error ?: commit(filter, control, &programs);
	error = error ?: tc_attach(filter, interface.index, control.hooks, programs.stubs.tc);
	return error ?: hooks_attach(filter, &interface, mode, programs.stubs.xdp);
}

/* Frees what the live generation does not use: the other side's programs and image, and idle hooks.
 */
static int release_unused(struct filter *filter)
{
	uint32_t idle = !filter->control.side;
	int error = tc_detach(filter, if_nametoindex(filter->name),
			      hooks_ifindex(filter) ? ALL_TC_HOOKS & ~filter->control.hooks :
						      ALL_TC_HOOKS);

	error = error						 ?:
			set_slot(filter, PIN_DISPATCH, idle, -1) ?:
			set_slot(filter, PIN_TC_DISPATCH, idle, -1);
	for (enum pin pin = PIN_FLOWS_IN; pin < PIN_TC_INGRESS && !filter->control.hooks; pin++)
		error = error ?: filter_unpin(filter, pin);
	return error;
}

static int tidy_up(struct filter *filter, const struct slot_plan *plan)
{
	int error = state_settle(filter) ?: release_unused(filter);

	for (uint32_t slot = 0; slot < LIST_SLOTS && !error; slot++)
		if (plan->was_used[slot] && !plan->owner[slot])
			error = list_hits_reset(filter, slot, "");
	return error;
}

int deploy(struct filter *filter, struct state *next, const struct state *previous, int image_fd)
{
	bool existed = filter->control.generation || hooks_ifindex(filter);
	struct slot_plan plan = {};
	sigset_t all, usual;
	int error;

	/* Random, so that state from before a reboot never passes for a running generation. */
	if (getrandom(&next->record.generation, sizeof(uint64_t), 0) != sizeof(uint64_t))
		return fail_errno("cannot get a random number");
	next->record.generation |= 1;
	next->record.time = time(NULL);
	plan_slots(&plan, next, previous);
	/* A change of mode detaches for a moment, and can itself hang up the SSH session. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	error = switch_over(filter, next, &plan, image_fd);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	if (!error)
		return tidy_up(filter, &plan) ? 1 : 0;
	if (existed)
		release_unused(filter);
	else if (!hooks_detach(filter))
		filter_remove(filter);
	state_settle(filter);
	return error;
}
