// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "monitor/event.h"

#include "formats/url_syntax.h"

const char *event_kind_name(const struct event *event)
{
	static const char *const names[] = {
		[MATCH_ADDRESS] = "address", [MATCH_DNS] = "dns",   [MATCH_TLS] = "tls",
		[MATCH_QUIC] = "quic",	     [MATCH_HTTP] = "http",
	};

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

	if (event->kind == MATCH_ADDRESS)
		return NULL;
	return url_printable(subject->text, subject->path_end ?: subject->end);
}
