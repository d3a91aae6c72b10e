// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/generation.h"

#include <bpf/bpf.h>
#include <sys/random.h>
#include <time.h>

#include "base/log.h"
#include "kernel/counters.h"
#include "kernel/programs.h"
#include "kernel/tc.h"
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
static int clear_ruins(struct filter *filter)
{
	if (filter->fds[PIN_CONTROL] >= 0 && filter->fds[PIN_DISPATCH] >= 0 &&
	    filter->fds[PIN_TC_DISPATCH] >= 0 && hooks_attached(filter))
		return 0;
	if (!filter->control.ifindex)
		filter->control.ifindex = if_nametoindex(filter->name);
	return hooks_detach(filter, ALL_HOOKS);
}

static int attach_xdp(struct launch *launch, enum mode mode)
{
	int result = 0;

	if (mode != MODE_TC && hooks_xdp_mode(launch->filter) == MODE_TC)
		result = need_stubs(launch) ?:
				 hooks_attach_xdp(launch->filter, &launch->interface, mode,
						  launch->stubs[HOOK_XDP]);
	launch->settings.has_xdp = mode != MODE_TC && !result;
	launch->control.hooks = launch->settings.has_xdp << HOOK_XDP;
	return MIN(result, 0);
}

static bool has_tc_addresses(const struct settings *settings)
{
	return !settings->has_xdp || settings->mark || settings->outbound ||
	       settings->allow_replies;
}

/* Loopback's ingress sees every request that its egress does. */
static int attach_tc(struct launch *launch)
{
	const struct settings *settings = &launch->settings;
	bool needed[] = {
		[TC_INGRESS] = !settings->has_xdp || settings->mark || settings->has_names,
		[TC_EGRESS] = settings->outbound || settings->allow_replies ||
			      (settings->has_names && !settings->loopback),
	};
	int error = 0;

	for (enum hook hook = TC_INGRESS; hook <= TC_EGRESS && !error; hook++) {
		launch->control.hooks |= needed[hook] << hook;
		if (needed[hook] && !tc_is_attached(launch->filter, launch->interface.index, hook))
			error = need_stubs(launch) ?:
					tc_attach(launch->filter, launch->interface.index, hook,
						  launch->stubs[hook]);
	}
	return error;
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
	struct counters totals = {};
	int error = counters_carry_over(launch->filter) ?: counters_read(launch->filter, &totals);

	launch->control.unlisted_before = counters_unlisted(&totals);
	launch->control.false_positives_before = totals.bloom_false_positives;
	if (launch->settings.knows_contacts)
		launch->control.contacts_id = map_info(launch->filter->fds[PIN_CONTACTS]).id;
	if (!error)
		error = set_side(launch->filter, launch->control.side, launch->programs);
	return error ?: filter_commit(launch->filter, launch->control);
}

/* Flows that were learnt without the table of contacts would be shut out by it. */
static bool knows_contacts(const struct filter *filter)
{
	return filter->fds[PIN_REPLIES] < 0 ||
	       (filter->control.contacts_id &&
		filter->control.contacts_id == map_info(filter->fds[PIN_CONTACTS]).id);
}

static int prepare(struct launch *launch, struct state *next, int image_fd)
{
	struct record *record = &next->record;
	int error = hooks_find_interface(launch->filter, &launch->interface);

	if (error)
		return error;
	/* Random, so that state from before a reboot never passes for a running generation. */
	if (getrandom(&record->generation, sizeof(record->generation), 0) !=
	    sizeof(record->generation))
		return fail_errno("cannot get a random number");
	record->generation |= 1;
	record->time = time(NULL);
	launch->control = (struct control){
		.side = !launch->filter->control.side,
		.image_id = map_info(image_fd).id,
		.ifindex = launch->interface.index,
		.generation = record->generation,
	};
	error = settings_make(&launch->settings, next);
	launch->control.has_names = launch->settings.has_names;
	launch->control.has_replies = launch->settings.allow_replies;
	launch->settings.knows_contacts = knows_contacts(launch->filter);
	launch->settings.side = launch->control.side;
	launch->settings.raw_ip = launch->interface.raw_ip;
	launch->settings.loopback = launch->interface.loopback;
	return error ?: clear_ruins(launch->filter);
}

int generation_start(struct filter *filter, struct state *next, enum mode mode,
		     const struct slot_plan *plan, int image_fd)
{
	__cleanup(launch_close) struct launch launch = { filter, .stubs = { -1, -1, -1 },
							 .programs = { -1, -1, -1 } };
	bool fresh_counters = !filter->control.generation || filter->fds[PIN_LIST_HITS] < 0;
	int error = prepare(&launch, next, image_fd);

	if (!error)
		error = attach_xdp(&launch, mode) ?: attach_tc(&launch);
	if (!error)
		error = load_programs(&launch, image_fd) ?: load_bans();
	if (!error)
		error = state_stage(next, filter) ?: slots_label(filter, plan, fresh_counters);
	return error ?: commit(&launch);
}

int generation_release_rest(struct filter *filter)
{
	static const int none[PROGRAM_COUNT] = { -1, -1, -1 };
	int error = hooks_detach(filter, ALL_HOOKS & ~filter->control.hooks);

	if (!error)
		error = set_side(filter, !filter->control.side, none);
	for (enum pin pin = PIN_FLOWS_IN; pin < PIN_REPLIES && !error && !filter->control.has_names;
	     pin++)
		error = filter_unpin(filter, pin);
	if (!error && !filter->control.has_replies)
		error = filter_unpin(filter, PIN_REPLIES) ?: filter_unpin(filter, PIN_CONTACTS);
	return error;
}
