/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Receiving the matches that the programs report. */
#pragma once

#include "events.h"
#include "kernel/filter.h"

typedef void (*event_fn)(void *context, const struct event *event);

struct listener {
	struct ring_buffer *ring;
	struct array view; /* of struct live */
	int rings_fd;	   /* borrowed from the filter */
	uint32_t slot;
	event_fn receive;
	void *context;
};

/* No other listener may have `slot`. */
int listener_start(struct listener *listener, const struct filter *filter, uint32_t slot,
		   event_fn receive, void *context);

/* Asks for samples of unlisted sources too, whose action is ACTION_PASS. */
void listener_want_unlisted(struct listener *listener);

/* Hands over what has come, and lets the programs send more. */
void listener_drain(struct listener *listener);
void listener_stop(struct listener *listener);
