// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/deploy.h"

#include <bpf/bpf.h>
#include <signal.h>

#include "state/bans.h"
#include "state/generation.h"

/* A filter that fell back to TC stays there, since trying the driver again could bounce the link.
 */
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

/*
 * An interface takes one XDP program, so native and generic cannot overlap. The lists are enforced
 * at TC in between. If the new mode is refused, the old lists go back in the old one.
 */
static int change_xdp_mode(struct filter *filter, struct state *next, const struct state *previous,
			   const struct slot_plan *plan, int image_fd)
{
	__cleanup_fd int old_image_fd = bpf_map_get_fd_by_id(filter->control.image_id);
	const struct slot_plan unchanged = {};
	enum mode before = hooks_mode(filter);
	struct state old = *previous;
	int result;

	if (old_image_fd < 0 || old.record.generation != filter->control.generation)
		return run_generation(filter, next, MODE_TC, plan, image_fd) ?:
			       !!run_generation(filter, next, next->record.options.mode, &unchanged,
						image_fd);
	result = run_generation(filter, &old, MODE_TC, &unchanged, old_image_fd);
	if (result < 0)
		return result;
	result = result ? -EIO :
			  run_generation(filter, next, next->record.options.mode, plan, image_fd);
	if (result < 0)
		run_generation(filter, &old, before, &unchanged, old_image_fd);
	return result;
}

int deploy(struct filter *filter, struct state *next, const struct state *previous, int image_fd)
{
	enum mode mode = mode_for(filter, next, previous), attached = hooks_xdp_mode(filter);
	struct slot_plan plan = {};
	sigset_t all, usual;
	int result;

	slots_plan(&plan, next, previous);
	/* Attaching can bounce the link, and so hang up the SSH session that asked for it. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	if ((attached == MODE_NATIVE && mode == MODE_GENERIC) ||
	    (attached == MODE_GENERIC && (mode == MODE_NATIVE || mode == MODE_AUTO)))
		result = change_xdp_mode(filter, next, previous, &plan, image_fd);
	else
		result = run_generation(filter, next, mode, &plan, image_fd);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return result ?: slots_clear_unused(filter, &plan) || bans_left_out();
}
