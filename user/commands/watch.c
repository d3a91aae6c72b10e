// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include <netinet/in.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/log.h"
#include "cli/watching.h"
#include "commands/commands.h"
#include "kernel/counters.h"
#include "monitor/event.h"
#include "monitor/recent.h"
#include "state/slots.h"

#define REPEAT_MS 10000
#define LINES_A_SECOND 100

struct watch {
	struct watching watching;
	struct recent *recent;
	int64_t unshown;   /* matches counted, less lines printed */
	uint32_t lines[2]; /* this second, for addresses and for names */
};

static bool has_ports(const struct event *event)
{
	return event->flow.protocol == IPPROTO_TCP || event->flow.protocol == IPPROTO_UDP;
}

static struct short_text protocol_text(uint8_t protocol)
{
	static const char *const names[256] = { [IPPROTO_ICMP] = "icmp",
						[IPPROTO_TCP] = "tcp",
						[IPPROTO_UDP] = "udp",
						[IPPROTO_ICMPV6] = "icmpv6" };
	struct short_text result = text_count(protocol);

	if (names[protocol])
		snprintf(result.text, sizeof(result.text), "%s", names[protocol]);
	return result;
}

static struct short_text endpoint_text(const struct event *event, struct span address,
				       uint16_t port)
{
	struct short_text result = span_text(&address), bare = result;

	if (has_ports(event))
		snprintf(result.text, sizeof(result.text), event->ipv6 ? "[%.45s]:%u" : "%.45s:%u",
			 bare.text, ntohs(port));
	return result;
}

static void print_json(const struct watched *sender, const struct event *event, const char *name)
{
	struct span source = event_source(event), destination = event_destination(event);
	cJSON *object = must(cJSON_CreateObject());

	json_add_text(object, "time", text_time(time(NULL)).text);
	json_add_text(object, "interface", sender->filter.name);
	json_add_text(object, "direction", event->flow.egress ? "out" : "in");
	json_add_text(object, "verdict", action_name(event->action));
	json_add_text(object, "kind", event_kind_name(event));
	json_add_text(object, "protocol", protocol_text(event->flow.protocol).text);
	json_add_text(object, "source", span_text(&source).text);
	json_add_text(object, "destination", span_text(&destination).text);
	if (has_ports(event)) {
		json_add_count(object, "source_port", ntohs(event->flow.source_port));
		json_add_count(object, "destination_port", ntohs(event->flow.destination_port));
	}
	json_add_text(object, "name", name);
	json_add_text(object, "list", slot_name(&sender->state, event->slot));
	json_print_line(object);
}

static void print_text(const struct watched *sender, const struct event *event, const char *name)
{
	say("%s %s %s %s %s %s > %s %s %s", text_time(time(NULL)).text, sender->filter.name,
	    event->flow.egress ? "out" : "in", action_name(event->action),
	    name ? event_kind_name(event) : protocol_text(event->flow.protocol).text,
	    endpoint_text(event, event_source(event), event->flow.source_port).text,
	    endpoint_text(event, event_destination(event), event->flow.destination_port).text,
	    name ?: "-", slot_name(&sender->state, event->slot) ?: "-");
}

/* A repeat is the same request or service between the same two hosts, from any source port. */
static bool is_repeat(struct watch *watch, const struct event *event, const char *name)
{
	__cleanup_array struct array key = {};
	struct event *head = array_push(&key, struct event);

	*head = *event;
	head->flow.source_port = head->weight = head->padding = 0;
	array_append(&key, name, name ? strlen(name) : 0);
	return recent_check(watch->recent, key.data, key.bytes, watch->watching.now_ms);
}

static void on_event(void *context, const struct event *event)
{
	struct watch *watch = context;
	uint32_t *lines = &watch->lines[event->kind != MATCH_ADDRESS];
	const struct watched *sender =
		*lines < LINES_A_SECOND ? watching_sender(&watch->watching, event) : NULL;
	__cleanup_free char *name = sender ? event_name(event) : NULL;

	if (!sender || event->action == ACTION_PASS || is_repeat(watch, event, name))
		return;
	++*lines;
	watch->unshown--;
	(watch->watching.arguments->json ? print_json : print_text)(sender, event, name);
}

/* Events of the last moment may still be on their way, so they are drained before the sum. */
static void report_unshown(struct watch *watch)
{
	array_for_each(watched, &watch->watching.interfaces, struct watched) {
		struct counters since = watching_count(watched);

		watch->unshown += (int64_t)counters_matches(&since);
	}
	listener_drain(&watch->watching.listener);
	if (watch->unshown > 0) {
		warn("%s more %s not shown: repeats, or sampled away",
		     text_count(watch->unshown).text, plural(watch->unshown, "match", "matches"));
		watch->unshown = 0;
	}
	watch->lines[0] = watch->lines[1] = 0;
}

enum exit_status command_watch(const struct arguments *arguments)
{
	struct watch watch = { WATCHING_INIT, .recent = recent_new(REPEAT_MS) };
	int error = watching_start(&watch.watching, arguments, on_event, &watch);

	if (!error)
		warn("watching; Ctrl-C stops");
	for (bool more = !error; more;) {
		more = watching_run(&watch.watching, MS_A_SECOND);
		report_unshown(&watch);
	}
	watching_stop(&watch.watching);
	free(watch.recent);
	return error || watch.watching.error ? EXIT_FAILED : EXIT_DONE;
}
