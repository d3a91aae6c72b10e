// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/generation.h"

#include <bpf/bpf.h>

#include "base/log.h"
#include "kernel/counters.h"
#include "kernel/programs.h"
#include "state/bans.h"
#include "state/settings.h"

struct launch {
	struct filter *filter;
	struct interface interface;
	struct settings settings;
	struct control control;
	int stubs[HOOK_COUNT];
	int programs[PROGRAM_COUNT];
};

static void launch_close(struct launch *launch)
{
	for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
		close_fd(&launch->stubs[hook]);
	for (enum program program = 0; program < PROGRAM_COUNT; program++)
		close_fd(&launch->programs[program]);
}

/* Before anything is attached, the pins say whose they are. */
static int need_stubs(struct launch *launch)
{
	struct filter *filter = launch->filter;
	struct control claim = filter->control;
	int error;

	if (launch->stubs[HOOK_XDP] >= 0)
		return 0;
	claim.ifindex = launch->interface.index;
	error = stubs_load(filter, launch->stubs);
	return error ?: filter_commit(filter, claim);
}

/* Stubs that have lost their maps, or their interface, are of no more use. */
static int clear_ruins(struct filter *filter, const struct interface *interface)
{
	if (filter->fds[PIN_CONTROL] >= 0 && filter->fds[PIN_DISPATCH] >= 0 &&
	    filter->fds[PIN_TC_DISPATCH] >= 0 && hooks_attached(filter))
		return 0;
	if (!filter->control.ifindex)
		filter->control.ifindex = interface->index;
	return hooks_detach(filter, ALL_HOOKS);
}

/* Returns 1 if the driver refuses, and `mode` lets TC stand in. */
static int attach(struct launch *launch, enum hook hook, enum mode mode)
{
	struct filter *filter = launch->filter;
	int error;

	if (hooks_attached(filter) & 1U << hook)
		return 0;
	error = need_stubs(launch);
	if (error)
		return error;
	if (hook == HOOK_XDP)
		return hooks_attach_xdp(filter, &launch->interface, mode, launch->stubs[hook]);
	return hooks_attach_tc(filter, &launch->interface, hook, launch->stubs[hook]);
}

/* Loopback's ingress sees every request that its egress does. */
static unsigned int hooks_needed(const struct settings *settings)
{
	bool ingress = !settings->has_xdp || settings->mark || settings->has_names;
	bool egress = settings->outbound || settings->allow_replies ||
		      (settings->has_names && !settings->loopback);

	return settings->has_xdp << HOOK_XDP | ingress << TC_INGRESS | egress << TC_EGRESS;
}

static int attach_hooks(struct launch *launch, enum mode mode)
{
	int result = mode == MODE_TC ? 1 : attach(launch, HOOK_XDP, mode);
	int error = MIN(result, 0);

	launch->settings.has_xdp = !result;
	launch->control.hooks = hooks_needed(&launch->settings);
	for (enum hook hook = TC_INGRESS; hook <= TC_EGRESS && !error; hook++)
		if (launch->control.hooks & 1U << hook)
			error = attach(launch, hook, mode);
	return error;
}

static bool has_tc_addresses(const struct settings *settings)
{
	return !settings->has_xdp || settings->mark || settings->outbound ||
	       settings->allow_replies;
}

static int load_programs(struct launch *launch, int image_fd)
{
	const struct settings *settings = &launch->settings;
	bool needed[PROGRAM_COUNT] = {
		[PROGRAM_XDP] = settings->has_xdp,
		[PROGRAM_TC_ADDRESSES] = has_tc_addresses(settings),
		[PROGRAM_NAMES] = settings->has_names,
	};
	int error = 0;

	for (enum program program = 0; program < PROGRAM_COUNT && !error; program++)
		if (needed[program])
			error = program_load(launch->filter, program, image_fd, settings,
					     &launch->programs[program]);
	return error;
}

/* A negative descriptor empties the slot. */
static int set_slot(const struct filter *filter, enum pin dispatch, uint32_t slot, int program_fd)
{
	int fd = filter->fds[dispatch];

	if (program_fd >= 0 && bpf_map_update_elem(fd, &slot, &program_fd, BPF_ANY))
		return fail_errno("%s: cannot install the new program", filter->name);
	if (program_fd < 0 && fd >= 0 && bpf_map_delete_elem(fd, &slot) && errno != ENOENT)
		return fail_errno("%s: cannot free the previous lists", filter->name);
	return 0;
}

static int set_side(const struct filter *filter, uint32_t side, const int programs[PROGRAM_COUNT])
{
	bool is_chain = programs[PROGRAM_TC_ADDRESSES] >= 0;
	int error = set_slot(filter, PIN_DISPATCH, side, programs[PROGRAM_XDP]);

	if (!error)
		error = set_slot(filter, PIN_TC_DISPATCH, side,
				 programs[is_chain ? PROGRAM_TC_ADDRESSES : PROGRAM_NAMES]);
	if (!error)
		error = set_slot(filter, PIN_TC_DISPATCH, TC_SECOND_PROGRAM + side,
				 is_chain ? programs[PROGRAM_NAMES] : -1);
	return error;
}

/* Damaged bans have been reported, and are no reason to go without the lists as well. */
static int load_bans(void)
{
	int error = bans_bring_in_step();

	return error == -EBADMSG ? 0 : error;
}

static int commit(struct launch *launch)
{
	struct filter *filter = launch->filter;
	int contacts_id = launch->settings.knows_contacts ? map_id(filter->fds[PIN_CONTACTS]) : 0;
	struct counters totals;
	int error;

	if (contacts_id < 0)
		return contacts_id;
	error = counters_carry_over(filter) ?: counters_read(filter, &totals);
	if (error)
		return error;
	launch->control.contacts_id = contacts_id;
	launch->control.unlisted_before = counters_unlisted(&totals);
	launch->control.false_positives_before = totals.bloom_false_positives;
	error = set_side(filter, launch->control.side, launch->programs);
	return error ?: filter_commit(filter, launch->control);
}

/* Random, so that state from before a reboot never passes for a running generation. */
static int pick_generation(struct record *record)
{
	if (getentropy(&record->generation, sizeof(record->generation)))
		return fail_errno("cannot get a random number");
	record->generation |= 1;
	return 0;
}

/* Flows that were learnt without the table of contacts would be shut out by it. */
static bool knows_contacts(const struct filter *filter, uint32_t contacts_id)
{
	return filter->fds[PIN_REPLIES] < 0 ||
	       (contacts_id && filter->control.contacts_id == contacts_id);
}

static int make_settings(struct launch *launch, const struct state *next)
{
	struct settings *settings = &launch->settings;
	int contacts_id = map_id(launch->filter->fds[PIN_CONTACTS]);
	int error = contacts_id < 0 ? contacts_id : settings_make(settings, next);

	if (error)
		return error;
	settings->knows_contacts = knows_contacts(launch->filter, contacts_id);
	settings->side = !launch->filter->control.side;
	settings->raw_ip = launch->interface.raw_ip;
	settings->loopback = launch->interface.loopback;
	return 0;
}

/* Changes nothing outside this process. */
static int prepare(struct launch *launch, struct state *next, int image_fd)
{
	int image_id, error = hooks_find_interface(launch->filter, &launch->interface);

	if (!error)
		error = pick_generation(&next->record) ?: make_settings(launch, next);
	if (error)
		return error;
	image_id = map_id(image_fd);
	launch->control = (struct control){
		.side = launch->settings.side,
		.image_id = image_id,
		.ifindex = launch->interface.index,
		.has_names = launch->settings.has_names,
		.has_replies = launch->settings.allow_replies,
		.generation = next->record.generation,
	};
	return MIN(image_id, 0);
}

int generation_start(struct filter *filter, struct state *next, enum mode mode,
		     const struct slot_plan *plan, int image_fd)
{
	__cleanup(launch_close) struct launch launch = { filter, .stubs = { -1, -1, -1 },
							 .programs = { -1, -1, -1 } };
	int error = prepare(&launch, next, image_fd);

	if (!error)
		error = clear_ruins(filter, &launch.interface) ?: attach_hooks(&launch, mode);
	if (!error)
		error = load_programs(&launch, image_fd) ?: load_bans();
	if (!error)
		error = state_stage(next, filter) ?: slots_label(filter, plan);
	return error ?: commit(&launch);
}

int generation_release_rest(struct filter *filter)
{
	static const int none[PROGRAM_COUNT] = { -1, -1, -1 };
	int error = hooks_detach(filter, ALL_HOOKS & ~filter->control.hooks);

	if (!error)
		error = set_side(filter, !filter->control.side, none);
	if (!error && !filter->control.has_names)
		error = filter_unpin_range(filter, PIN_FLOWS_IN, PIN_QUIC_SCRATCH);
	if (!error && !filter->control.has_replies)
		error = filter_unpin_range(filter, PIN_REPLIES, PIN_CONTACTS);
	return error;
}
