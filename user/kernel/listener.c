// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/listener.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/log.h"
#include "live.h"

#define RING_BYTES (2 << 20)

static int on_record(void *context, void *data, __maybe_unused size_t size)
{
	const struct listener *listener = context;

	listener->receive(listener->context, data);
	return 0;
}

int listener_start(struct listener *listener, const struct filter *filter, uint32_t slot,
		   event_fn receive, void *context)
{
	__cleanup_fd int ring_fd =
		bpf_map_create(BPF_MAP_TYPE_RINGBUF, "watcher_ring", 0, 0, RING_BYTES, NULL);
	struct live *live;
	int error;

	*listener = (struct listener){
		.rings_fd = filter->fds[PIN_WATCHER_RINGS],
		.slot = slot,
		.receive = receive,
		.context = context,
	};
	listener->ring = ring_fd < 0 ? NULL : ring_buffer__new(ring_fd, on_record, listener, NULL);
	if (!listener->ring || bpf_map_update_elem(listener->rings_fd, &slot, &ring_fd, BPF_ANY))
		return fail_errno("cannot listen to the filter");
	error = filter_view_live(filter, &listener->view);
	if (error)
		return error;
	live = listener->view.data;
	/* The slot's last listener may have been killed while it wanted them. */
	__atomic_and_fetch(&live->unlisted_watchers, ~(1U << slot), __ATOMIC_RELEASE);
	__atomic_or_fetch(&live->watchers, 1U << slot, __ATOMIC_RELEASE);
	listener_drain(listener);
	return 0;
}

void listener_want_unlisted(struct listener *listener)
{
	struct live *live = listener->view.data;

	__atomic_or_fetch(&live->unlisted_watchers, 1U << listener->slot, __ATOMIC_RELEASE);
}

void listener_drain(struct listener *listener)
{
	struct live *live = listener->view.data;

	if (!live)
		return;
	ring_buffer__consume(listener->ring);
	__atomic_add_fetch(&live->epoch, 1, __ATOMIC_RELAXED);
}

void listener_stop(struct listener *listener)
{
	struct live *live = listener->view.data;

	if (live) {
		__atomic_and_fetch(&live->unlisted_watchers, ~(1U << listener->slot),
				   __ATOMIC_RELEASE);
		__atomic_and_fetch(&live->watchers, ~(1U << listener->slot), __ATOMIC_RELEASE);
		bpf_map_delete_elem(listener->rings_fd, &listener->slot);
	}
	map_unview(&listener->view);
	ring_buffer__free(listener->ring);
	listener->ring = NULL;
}
