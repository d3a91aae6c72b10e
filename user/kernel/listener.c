// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/listener.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/log.h"
#include "formats/url_syntax.h"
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
	int error;

	*listener = (struct listener){ NULL, {},      filter->fds[PIN_WATCHER_RINGS],
				       slot, receive, context };
	listener->ring = ring_fd < 0 ? NULL : ring_buffer__new(ring_fd, on_record, listener, NULL);
	if (!listener->ring || bpf_map_update_elem(listener->rings_fd, &slot, &ring_fd, BPF_ANY))
		return fail_errno("cannot listen to the filter");
	error = filter_view_live(filter, &listener->view);
	if (!error)
		__atomic_or_fetch(&((struct live *)listener->view.data)->watchers, 1U << slot,
				  __ATOMIC_RELEASE);
	listener_drain(listener);
	return error;
}

void listener_drain(struct listener *listener)
{
	if (!listener->view.data)
		return;
	ring_buffer__consume(listener->ring);
	__atomic_add_fetch(&((struct live *)listener->view.data)->epoch, 1, __ATOMIC_RELAXED);
}

void listener_stop(struct listener *listener)
{
	if (listener->view.data) {
		__atomic_and_fetch(&((struct live *)listener->view.data)->watchers,
				   ~(1U << listener->slot), __ATOMIC_RELEASE);
		bpf_map_delete_elem(listener->rings_fd, &listener->slot);
	}
	map_unview(&listener->view);
	ring_buffer__free(listener->ring);
	listener->ring = NULL;
}

const char *event_kind_name(const struct event *event)
{
	static const char *const names[] = { [MATCH_ADDRESS] = "address",
					     [MATCH_DNS] = "dns",
					     [MATCH_TLS] = "tls",
					     [MATCH_QUIC] = "quic",
					     [MATCH_HTTP] = "http" };

	return names[event->kind];
}

struct span event_source(const struct event *event)
{
	return span_of_bytes(IPV6, event->flow.source, !event->ipv6);
}

struct span event_destination(const struct event *event)
{
	return span_of_bytes(IPV6, event->flow.destination, !event->ipv6);
}

char *event_name(const struct event *event)
{
	const struct subject *subject = &((const struct name_event *)event)->subject;

	return event->kind == MATCH_ADDRESS ?
		       NULL :
		       url_printable(subject->text, subject->path_end ?: subject->end);
}
