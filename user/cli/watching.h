/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What watch and top share: a listener on the loaded filters, and their counters. */
#pragma once

#include "cli/arguments.h"
#include "kernel/listener.h"

struct watched {
	struct filter filter;
	struct state state;
	struct counters seen; /* at the last call of watching_count() */
	uint64_t list_packets[LIST_SLOTS];
};

struct watching {
	const struct arguments *arguments;
	struct filter shared;
	struct listener listener;
	struct array interfaces; /* of struct watched */
	int slot_fd;
	int error; /* why it ended, unless it was asked to */
	int64_t now_ms;
	int64_t end_ms;
	int64_t refreshed_ms;
};

#define WATCHING_INIT         \
	{                     \
		.slot_fd = -1 \
	}

int watching_start(struct watching *watching, const struct arguments *arguments, event_fn receive,
		   void *context);

/* Receives events for this long. False once a signal has come or the time asked for is up. */
bool watching_run(struct watching *watching, int64_t ms);
void watching_stop(struct watching *watching);

/* The interface that sent the event, or NULL if that is not being watched. */
const struct watched *watching_sender(struct watching *watching, const struct event *event);

/* What has been counted since the last call. */
struct counters watching_count(struct watched *watched);
