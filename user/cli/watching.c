// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/watching.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/targets.h"
#include "kernel/counters.h"
#include "live.h"

#define DRAIN_MS 100
#define REFRESH_MS 1000

static volatile sig_atomic_t interrupted;

static void on_signal(__maybe_unused int number)
{
	interrupted = true;
}

static enum exit_status refresh_one(struct filter *filter, void *context)
{
	struct watching *watching = context;
	struct watched *watched = NULL;

	array_for_each(known, &watching->interfaces, struct watched)
		if (!strcmp(known->filter.name, filter->name))
			watched = known;
	if (!filter_is_whole(filter) ||
	    (watched && watched->state.record.generation == filter->control.generation))
		return EXIT_DONE;
	if (!watched) {
		watched = memset(array_push(&watching->interfaces, struct watched), 0,
				 sizeof(*watched));
		counters_read(filter, &watched->seen);
	}
	/* After an unload, a new load counts from zero. */
	if (watched->filter.directory &&
	    map_id(watched->filter.fds[PIN_COUNTERS]) != map_id(filter->fds[PIN_COUNTERS])) {
		watched->seen = (struct counters){};
		memset(watched->list_packets, 0, sizeof(watched->list_packets));
	}
	state_free(&watched->state);
	filter_close(&watched->filter);
	watched->filter = *filter;
	*filter = (struct filter){};
	return state_open(&watched->state, &watched->filter, CHECK_SUMMARY) ? EXIT_FAILED :
									      EXIT_DONE;
}

static enum exit_status refresh(struct watching *watching)
{
	size_t visited;

	watching->refreshed_ms = watching->now_ms;
	return targets_visit(watching->arguments, refresh_one, watching, &visited);
}

/* A lock holds the slot, so that one whose watcher was killed is free again. */
static int claim_slot(struct watching *watching)
{
	for (int slot = 0; slot < MAX_WATCHERS; slot++) {
		__cleanup_free char *name = format_string("watcher%d", slot),
				    *path = state_path(name, ".lock");

		watching->slot_fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
		if (watching->slot_fd < 0)
			return fail_errno("cannot open %s", path);
		if (!flock(watching->slot_fd, LOCK_EX | LOCK_NB))
			return slot;
		close_fd(&watching->slot_fd);
	}
	return fail(-EBUSY, "%d watch or top commands are running already; stop one", MAX_WATCHERS);
}

int watching_start(struct watching *watching, const struct arguments *arguments, event_fn receive,
		   void *context)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
	int slot;

	watching->arguments = arguments;
	watching->now_ms = clock_ms(CLOCK_MONOTONIC);
	if (refresh(watching) || filter_open_shared(&watching->shared))
		return -EIO;
	if (!watching->interfaces.bytes)
		return fail(-ENOENT, "no filter is loaded there; run `bloomxdp load IFACE LIST`");
	for (size_t at = 0; at < ARRAY_SIZE(endings); at++)
		signal(endings[at], on_signal);
	slot = claim_slot(watching);
	watching->end_ms = arguments->duration_ms ?
				   clock_ms(CLOCK_MONOTONIC) + arguments->duration_ms :
				   INT64_MAX;
	return slot < 0 ? slot :
			  listener_start(&watching->listener, &watching->shared, slot, receive,
					 context);
}

/* The last unload frees what this listens to, and a new load makes another. */
static bool is_orphaned(const struct watching *watching)
{
	__cleanup_filter struct filter shared = {};

	return filter_open_shared(&shared) ||
	       map_id(shared.fds[PIN_LIVE]) != map_id(watching->shared.fds[PIN_LIVE]);
}

bool watching_run(struct watching *watching, int64_t ms)
{
	int64_t until_ms = MIN(watching->now_ms + ms, watching->end_ms);

	/* The last drain comes after the interrupt, so that nothing before it is lost. */
	for (bool is_last = false; !is_last && !watching->error && watching->now_ms < until_ms;) {
		if (!interrupted)
			usleep(MIN(until_ms - watching->now_ms, DRAIN_MS) * 1000);
		is_last = interrupted;
		watching->now_ms = clock_ms(CLOCK_MONOTONIC);
		listener_drain(&watching->listener);
		/* A reader that has seen enough is no failure. */
		if (fflush(stdout) && errno != EPIPE)
			watching->error = fail_errno("cannot write");
		clearerr(stdout);
	}
	if (watching->now_ms - watching->refreshed_ms >= REFRESH_MS)
		refresh(watching);
	if (is_orphaned(watching))
		watching->error = fail(-ENODEV, "the filter has been unloaded");
	return !watching->error && !interrupted && watching->now_ms < watching->end_ms;
}

void watching_stop(struct watching *watching)
{
	listener_stop(&watching->listener);
	array_for_each(watched, &watching->interfaces, struct watched) {
		state_free(&watched->state);
		filter_close(&watched->filter);
	}
	array_free(&watching->interfaces);
	filter_close(&watching->shared);
	close_fd(&watching->slot_fd);
}

static const struct watched *find_sender(const struct watching *watching, const struct event *event)
{
	array_for_each(watched, &watching->interfaces, const struct watched)
		if ((uint32_t)watched->state.record.generation == event->generation)
			return watched;
	return NULL;
}

const struct watched *watching_sender(struct watching *watching, const struct event *event)
{
	if (!find_sender(watching, event) && watching->refreshed_ms != watching->now_ms)
		refresh(watching);
	return find_sender(watching, event);
}

struct counters watching_count(struct watched *watched)
{
	struct counters before = watched->seen, since = {};

	if (counters_read(&watched->filter, &watched->seen))
		return since;
	for (size_t at = 0; at < sizeof(since) / sizeof(__u64); at++)
		((__u64 *)&since)[at] = ((__u64 *)&watched->seen)[at] - ((__u64 *)&before)[at];
	return since;
}
