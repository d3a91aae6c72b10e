// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/deploy.h"

#include <bpf/bpf.h>
#include <signal.h>
#include <time.h>

#include "base/log.h"
#include "state/bans.h"
#include "state/generation.h"

/* A filter that fell back to TC stays there: trying the driver again could bounce the link. */
static enum mode mode_for(const struct filter *filter, const struct state *next,
			  const struct state *previous)
{
	enum mode wanted = next->record.options.mode;

	if (wanted != MODE_AUTO || !hooks_enforcing(filter))
		return wanted;
	return previous->record.options.mode == MODE_AUTO ? hooks_mode(filter) : MODE_AUTO;
}

/* Returns 1 if the generation is in force but tidying up after it failed. */
static int run_generation(struct filter *filter, struct state *next, enum mode mode,
			  const struct slot_plan *plan, int image_fd)
{
	bool existed = filter->control.generation || hooks_alive(filter);
	int error = generation_start(filter, next, mode, plan, image_fd);

	if (!error)
		return state_settle(filter) || generation_release_rest(filter);
	if (!existed && !hooks_detach(filter, ALL_HOOKS))
		filter_remove(filter);
	else if (filter->control.generation)
		generation_release_rest(filter);
	state_settle(filter);
	return error;
}

/* For lists that are in their slots already. */
static const struct slot_plan same_slots;

/* With no old lists to go back to, the new ones stay at TC if their mode is refused. */
static int change_xdp_mode_one_way(struct filter *filter, struct state *next,
				   const struct slot_plan *plan, int image_fd)
{
	int result = run_generation(filter, next, MODE_TC, plan, image_fd);

	if (result)
		return result;
	return run_generation(filter, next, next->record.options.mode, &same_slots, image_fd) != 0;
}

/*
 * An interface takes one XDP program, so native and generic cannot overlap. The lists are enforced
 * at TC in between. If the new mode is refused, the old lists go back in the old one.
 */
static int change_xdp_mode(struct filter *filter, struct state *next, const struct state *previous,
			   const struct slot_plan *plan, int image_fd)
{
	__cleanup_fd int old_image_fd = bpf_map_get_fd_by_id(filter->control.image_id);
	enum mode before = hooks_mode(filter);
	struct state old = *previous;
	int result;

	if (old_image_fd < 0 && old_image_fd != -ENOENT)
		return fail_errno("%s: cannot open the running lists", filter->name);
	if (old_image_fd < 0 || old.record.generation != filter->control.generation)
		return change_xdp_mode_one_way(filter, next, plan, image_fd);
	result = run_generation(filter, &old, MODE_TC, &same_slots, old_image_fd);
	if (result < 0)
		return result;
	if (result)
		result = -EIO;
	else
		result = run_generation(filter, next, next->record.options.mode, plan, image_fd);
	if (result < 0)
		run_generation(filter, &old, before, &same_slots, old_image_fd);
	return result;
}

static bool is_other_xdp_mode(enum mode attached, enum mode wanted)
{
	if (attached == MODE_NATIVE)
		return wanted == MODE_GENERIC;
	return attached == MODE_GENERIC && (wanted == MODE_NATIVE || wanted == MODE_AUTO);
}

int deploy(struct filter *filter, struct state *next, const struct state *previous, int image_fd)
{
	/* The filter was opened before the lists were read, which can take minutes. */
	int result = hooks_survey(filter);
	struct slot_plan plan = {};
	sigset_t all, usual;
	enum mode mode;

	if (result)
		return result;
	next->record.time = time(NULL);
	mode = mode_for(filter, next, previous);
	slots_plan(&plan, next, previous);
	/* Attaching can bounce the link, and so hang up the SSH session that asked for it. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	if (is_other_xdp_mode(filter->attached.xdp_mode, mode))
		result = change_xdp_mode(filter, next, previous, &plan, image_fd);
	else
		result = run_generation(filter, next, mode, &plan, image_fd);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	if (result)
		return result;
	return slots_clear_unused(filter, &plan) || bans_left_out();
}
