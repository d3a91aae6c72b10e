/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Following a TCP stream. A segment that no flow claims is tried as the start of a message, so
 * connections that are older than the filter, or that switch to TLS, are read too.
 */
#pragma once

#include "names/flows.h"
#include "names/read.h"

/* A flow's state is stale if the sequence number is this far from where it should be. */
#define SEQUENCE_REACH (1 << 24)

/* Whether the bytes so far could still be anything: a few letters are no proof of a request. */
static __always_inline bool is_tentative(const struct stream *stream)
{
	return stream->state <= HELLO_HEADER ||
	       (stream->state >= DNS_LENGTH && stream->state <= HTTP_VERSION);
}

/*
 * A request in one segment leaves nothing to remember. After a body or a DNS message, a resent
 * piece must not be taken for the start of another.
 */
static __always_inline bool is_worth_keeping(const struct stream *stream)
{
	return stream->state != AT_START || stream->body_bytes;
}

static __always_inline enum step read_afresh(frame_t *skb, struct scratch *work,
					     const struct packet *packet)
{
	work->stream = (struct stream){ .first_sequence = packet->sequence };
	if (packet->key.destination_port == bpf_htons(DNS_PORT))
		dns_next_message(&work->stream);
	return read_payload(skb, work, packet->payload_offset, packet->end);
}

/* Bytes that were never seen do no harm where the reader meant to skip them. */
static __always_inline bool skip_gap(struct stream *stream, __u32 gap)
{
	if (gap > stream->skip || (stream->in_records && gap > stream->record_left))
		return false;
	stream->skip -= gap;
	stream->position += gap;
	stream->record_left -= gap;
	return true;
}

static __always_inline void remember(const struct flow_key *key, struct scratch *work,
				     const struct packet *packet)
{
	work->stream.next_sequence = packet->sequence + (packet->end - packet->payload_offset);
	if (stream_has_text(&work->stream))
		bpf_map_update_elem(&flow_texts, key, &work->text, BPF_ANY);
	flow_save(key, &work->stream);
}

/* Saves or forgets the flow, now that it has read the segment. Gives whether to drop that. */
static __always_inline bool settle(const struct flow_key *key, struct scratch *work,
				   const struct packet *packet, enum step step, bool was_known)
{
	if (step == STEP_UNREADABLE)
		count_unreadable();
	/* The pieces of a message, when they are sent again, might not be recognised. */
	if (step == STEP_BLOCKED)
		work->stream.state = FLOW_BLOCKED;
	if (step == STEP_BLOCKED ||
	    (step == STEP_ON && (was_known || is_worth_keeping(&work->stream))))
		remember(key, work, packet);
	else if (was_known)
		flow_forget(key);
	return step == STEP_BLOCKED;
}

/* `work` has the flow's state, and the segment is `behind` bytes behind it. */
static __always_inline enum step read_continuation(frame_t *skb, struct scratch *work,
						   const struct flow_key *key,
						   const struct packet *packet, __u32 behind)
{
	if (stream_has_text(&work->stream) &&
	    !flow_fetch_text(key, &work->text,
			     sizeof(work->text.name) + work->stream.target_length))
		return STEP_UNREADABLE;
	return read_payload(skb, work, packet->payload_offset + behind, packet->end);
}

/* A segment out of order takes the flow over only if it surely starts a message. */
static __always_inline bool judge_stray(frame_t *skb, struct scratch *work,
					const struct flow_key *key, const struct packet *packet,
					bool is_ahead)
{
	bool was_idle = work->stream.state == AT_START, was_tentative = is_tentative(&work->stream);
	enum step step = read_afresh(skb, work, packet);

	if (is_ahead && !was_tentative)
		count_unreadable();
	if (step == STEP_BLOCKED ||
	    (is_ahead && step == STEP_ON && (was_idle || !is_tentative(&work->stream))))
		return settle(key, work, packet, step, true);
	return false;
}

/* Whether to drop the segment, which has a payload. */
__noinline int judge_segment(frame_t *skb, const struct packet *packet)
{
	struct scratch *work = only_value(&scratch);
	enum step step = STEP_FOREIGN;
	const struct stream *known;
	struct flow_key key;
	__s32 ahead;

	if (!work || !packet)
		return false;
	note_flow(work, packet);
	key = packet->key;
	known = (const struct stream *)flow_find(&key);
	ahead = known ? packet->sequence - known->next_sequence : 0;
	if (!known || ahead > SEQUENCE_REACH || ahead < -SEQUENCE_REACH)
		return settle(&key, work, packet, read_afresh(skb, work, packet), known);
	if (known->state == FLOW_BLOCKED) {
		count_match(ACTION_DROP, known->slot, skb->len);
		return true;
	}
	work->stream = *known;
	if (ahead > 0 ? !skip_gap(&work->stream, ahead) :
			(__u32)-ahead > known->next_sequence - known->first_sequence)
		return judge_stray(skb, work, &key, packet, ahead > 0);
	/* Of what has been read before, only the first segment is known to start a message. */
	if (ahead + (__s32)(packet->end - packet->payload_offset) <= 0)
		return packet->sequence == known->first_sequence &&
		       judge_stray(skb, work, &key, packet, false);
	step = read_continuation(skb, work, &key, packet, ahead < 0 ? -ahead : 0);
	if (step == STEP_FOREIGN)
		step = read_afresh(skb, work, packet);
	return settle(&key, work, packet, step, true);
}

/*
 * Only the first fragment has the TCP header. Its ports and sequence number are kept under the
 * packet's identifier, so that the later ones can be read as segments. False if they are unknown.
 */
__noinline int follow_fragments(struct packet *packet)
{
	struct stream first = { .state = FLOW_FRAGMENTS };
	const struct stream *known;
	struct flow_key key;

	if (!packet)
		return false;
	key = packet->key;
	key_by_fragment(&key, &packet->fragment);
	if (!packet->fragment.offset) {
		first.value = (__u32)packet->key.source_port << 16 | packet->key.destination_port;
		first.next_sequence =
			packet->sequence - (packet->payload_offset - packet->transport_offset);
		flow_save(&key, &first);
		return true;
	}
	known = (const struct stream *)flow_find(&key);
	if (!known)
		return false;
	packet->key.source_port = known->value >> 16;
	packet->key.destination_port = known->value;
	packet->sequence = known->next_sequence + packet->fragment.offset;
	return true;
}

/* A handshake says which side is the server, and ends whatever used these ports before. */
static __always_inline void note_handshake(struct packet *packet, __u32 *mark, __u64 hash)
{
	*mark = mark_of(hash) | (packet->tcp_flags & TCP_ACK ? MARK_OPAQUE : 0);
	if (packet->tcp_flags & TCP_ACK)
		return;
	if (flow_find(&packet->key))
		flow_forget(&packet->key);
	packet->sequence++; /* TCP Fast Open's data follows the SYN */
}

static __always_inline bool may_start(frame_t *skb, const struct packet *packet)
{
	const __u8 *start;
	__u16 spare;

	if (packet->end - packet->payload_offset < sizeof(spare) ||
	    packet->key.destination_port == bpf_htons(DNS_PORT))
		return true;
	start = frame_peek(skb, packet->payload_offset, &spare, sizeof(spare));
	return start && may_start_message(start);
}

/* An HTTP client may always send another request, so it loses its mark. */
static __always_inline bool judge_marked_segment(frame_t *skb, const struct packet *packet,
						 __u32 *mark)
{
	const struct scratch *work = only_value(&scratch);
	bool blocked = judge_segment(skb, packet);

	if (mark && work && work->stream.kind == MATCH_HTTP && work->outcome == STEP_ON)
		*mark = 0;
	return blocked;
}

/* Whether to drop the packet. */
static __always_inline bool judge_tcp(frame_t *skb, struct packet *packet)
{
	__u32 *mark;
	__u64 hash;

	if (unlikely(packet->fragment.is_part) && !follow_fragments(packet))
		return false;
	if (packet->tcp_flags & TCP_RST ||
	    (packet->payload_offset >= packet->end && !(packet->tcp_flags & TCP_SYN)))
		return false;
	hash = flow_hash(&packet->key);
	mark = server_mark(hash);
	if (!mark)
		return false;
	if (unlikely(packet->tcp_flags & TCP_SYN))
		note_handshake(packet, mark, hash);
	if (*mark - mark_of(hash) - MARK_OPAQUE <= MARK_COUNT_MASK - MARK_OPAQUE ||
	    packet->payload_offset >= packet->end)
		return false;
	if (may_start(skb, packet) || flow_find(&packet->key))
		return judge_marked_segment(skb, packet,
					    *mark - mark_of(hash) < MARK_OPAQUE ? mark : NULL);
	*mark += *mark - mark_of(hash) < MARK_OPAQUE;
	return false;
}
