/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Judging the name that a reader has found, and counting the result. */
#pragma once

#include "common/report.h"
#include "names/http.h"

#define MAX_SEARCH_STEPS 2048

static long search_step(__u32 index __attribute__((unused)), void *unused __attribute__((unused)))
{
	struct scratch *work = only_value(&scratch);

	return !work || !name_search_step(live_image(), &work->event.subject, &work->search);
}

static long path_step(__u32 index __attribute__((unused)), void *unused __attribute__((unused)))
{
	struct scratch *work = only_value(&scratch);
	__u32 byte;

	if (!work)
		return 1;
	byte = work->text.target[work->path_at++ & TARGET_MASK];
	if (byte == '#') {
		work->stream.target_length = 0;
		return 1;
	}
	subject_push(&work->event.subject, byte);
	return 0;
}

static __always_inline void add_path(struct scratch *work)
{
	struct subject *subject = &work->event.subject;

	work->path_at = 0;
	subject_start_path(subject);
	bpf_loop(min(work->stream.target_length, TARGET_MAX_BYTES), path_step, NULL, 0);
	subject->overflowed |= work->stream.target_length > TARGET_MAX_BYTES;
	subject_end_path(subject);
}

/* Canonicalising a path is the slow part, and only a host with URL entries needs it. */
static __always_inline void search(struct scratch *work)
{
	bool has_path = work->stream.kind == MATCH_HTTP && !work->stream.is_connect;

	name_search_start(&work->search, &work->event.subject);
	bpf_loop(MAX_SEARCH_STEPS, search_step, NULL, 0);
	if (has_path && (work->search.has_paths || (work->search.tag && live()->watchers))) {
		add_path(work);
		bpf_loop(MAX_SEARCH_STEPS, search_step, NULL, 0);
	}
}

/* Each count of names is followed by the count of those that were blocked. */
static __always_inline __u64 *names_counter(struct counters *totals, enum match_kind kind)
{
	switch (kind) {
	case MATCH_TLS:
		return &totals->tls_names;
	case MATCH_QUIC:
		return &totals->quic_names;
	case MATCH_HTTP:
		return &totals->http_names;
	default:
		return &totals->dns_names;
	}
}

static __always_inline void count_name(const struct scratch *work, bool blocked)
{
	struct counters *totals = only_value(&counters);
	__u64 *by_kind;

	if (!totals)
		return;
	by_kind = names_counter(totals, work->stream.kind);
	by_kind[0]++;
	by_kind[1] += blocked;
	totals->unreadable_names += work->event.subject.overflowed && !work->search.tag;
	totals->name_bloom_false_positives += work->search.bloom_hit;
}

/* The event has its flow already. */
static __always_inline void report_name(struct scratch *work, enum action action)
{
	struct event *event = &work->event.head;

	event->weight = live()->watchers ? sample(true) : 0;
	if (!event->weight)
		return;
	event->kind = work->stream.kind;
	event->action = action;
	event->slot = work->stream.slot;
	publish(event, __builtin_offsetof(struct name_event, subject.text) +
			       (work->event.subject.end & SUBJECT_MASK));
}

/* Whether to drop the packet. Uses the name and target up. */
__noinline int judge_name(frame_t *skb)
{
	struct scratch *work = only_value(&scratch);
	enum action action;
	__u32 length;

	if (!work)
		return false;
	length = work->stream.name_length & NAME_MASK;
	length -= length && work->text.name[(length - 1) & NAME_MASK] == '.';
	work->stream.name_length = 0;
	if (!length)
		return false;
	for (__u32 at = 0; at <= NAME_MASK && at < length; at += 8)
		*(__u64 *)&work->event.subject.text[at] =
			lower_eight(load_u64(&work->text.name[at]));
	subject_set_host(&work->event.subject, length);
	search(work);
	work->stream.target_length = 0;
	action = image_action(live_image(), work->search.tag);
	count_name(work, action == ACTION_DROP);
	if (!work->search.tag)
		return false;
	work->stream.slot = settings.list_slots[work->search.tag % TAG_COUNT];
	count_match(action, work->stream.slot, skb->len);
	report_name(work, action);
	if (action == ACTION_FLAG)
		frame_set_mark(skb, settings.mark);
	/* A scan stops nothing, so that it also sees the connection's later requests. */
	return action == ACTION_DROP && !settings.scanning;
}
