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

static struct settings settings_for(const struct state *next, const struct interface *interface)
{
	struct tag_order order = tag_order_of(&next->snapshot);
	struct settings settings = { .raw_ip = interface->raw_ip };
	uint64_t addresses = 0;

	array_for_each(list, &next->snapshot.lists, const struct list)
		addresses += list->info.addresses;
	for (uint32_t tag = 1; tag <= order.count; tag++) {
		const struct list *list = snapshot_list(&next->snapshot, order.list_of_tag[tag]);

		settings.list_slots[tag] = next->record.slots[order.list_of_tag[tag]];
		if (list->info.action == ACTION_DROP && list->info.addresses * 10 > addresses * 9)
			settings.main_tag = tag;
	}
	if (next->record.blooms.approximate.keys)
		settings.main_tag = TAG_APPROXIMATE;
	settings.list_slots[TAG_APPROXIMATE] = APPROXIMATE_SLOT;
	settings.main_slot = settings.list_slots[settings.main_tag];
	return settings;
}

static int commit(struct filter *filter, const struct state *next, int program_fd, int image_fd)
{
	struct control control = {
		.side = filter->control.generation ? !filter->control.side : 0,
		.image_id = image_map_id(image_fd),
		.generation = next->record.generation,
	};
	uint32_t slot = DISPATCH_SLOT(HOOK_XDP, control.side);
	struct counters totals;
	int error;

	if (bpf_map_update_elem(filter->fds[PIN_DISPATCH], &slot, &program_fd, BPF_ANY))
		return fail_errno("%s: cannot install the new program", filter->name);
	error = counters_read(filter, &totals);
	control.unlisted_before = counters_unlisted(&totals);
	control.false_positives_before = totals.bloom_false_positives;
	return error ?: filter_commit(filter, control);
}

static int switch_over(struct filter *filter, struct state *next, const struct slot_plan *plan,
		       int image_fd)
{
	enum mode mode = next->record.options.mode;
	bool attached = hooks_enforcing(filter), attach = hooks_need_attaching(filter, mode);
	bool fresh_counters = !filter->control.generation || filter->fds[PIN_LIST_HITS] < 0;
	__cleanup_fd int program = -1, stub = -1;
	struct interface interface;
	struct settings settings;
	int error = interface_find(filter, &interface);

	if (error)
		return error;
	settings = settings_for(next, &interface);
	program = program_load_addresses(filter, image_fd, &settings);
	if (program < 0)
		return program;
	stub = attach ? program_load_stub(filter) : -1;
	if (attach && stub < 0)
		return stub;
	error = state_stage(next, filter) ?: label_new_slots(filter, plan, fresh_counters);
	/* The last step is the one that takes effect: the commit, or else attaching. */
	if (attach && attached)
		error = error ?: hooks_attach(filter, &interface, mode, stub);
	else if (attach)
		error = error ?: hooks_detach(filter);
	error = error ?: commit(filter, next, program, image_fd);
	if (!attached)
		error = error ?: hooks_attach(filter, &interface, mode, stub);
	return error;
}

/* Frees the program, and so the image, of the side that is not live. */
static int release_idle_side(const struct filter *filter)
{
	uint32_t slot = DISPATCH_SLOT(HOOK_XDP, !filter->control.side);

	if (bpf_map_delete_elem(filter->fds[PIN_DISPATCH], &slot) && errno != ENOENT)
		return fail_errno("%s: cannot free the previous lists", filter->name);
	return 0;
}

static int tidy_up(const struct filter *filter, const struct slot_plan *plan)
{
	int error = state_settle(filter) ?: release_idle_side(filter);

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
		release_idle_side(filter);
	else
		filter_remove(filter);
	state_settle(filter);
	return error;
}
