/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Following a QUIC client's Initials until its hello gives a name. */
#pragma once

#include "names/flows.h"
#include "names/quic_close.h"
#include "names/read.h"

#define QUIC_MIN_DATAGRAM_BYTES 1200
#define QUIC_MAX_PACKETS 128

/*
 * Each class of traffic may have a thirtieth of a CPU, and half a second's worth of that at once.
 */
#define BUDGET_SHARE 30
#define BUDGET_BURST_NS 500000000ULL
/* No Initial takes this long, so the rest is a pause, as when a virtual machine waits for its host.
 */
#define BUDGET_MAX_CHARGE_NS 1000000ULL

/* A result of judge_initial() besides true: this packet had the name, and has been counted. */
#define BLOCKED_NOW 2

static __always_inline bool same_id(const struct short_bytes *one, const struct short_bytes *other)
{
	return !((one->words[0] ^ other->words[0]) | (one->words[1] ^ other->words[1]) |
		 (one->words[2] ^ other->words[2]) | (one->length ^ other->length) |
		 (one->version ^ other->version));
}

/* Gives the connection's new state, having saved what the next packet will need. */
static __always_inline enum stream_state read_hello(frame_t *skb, struct scratch *work,
						    const struct flow_key *key)
{
	__u32 length = hello_length(&work->hello);
	enum step step;

	work->stream = (struct stream){};
	hello_start(&work->stream, MATCH_QUIC);
	work->offset = work->window_start = 0;
	work->end = work->window_end = length;
	step = read_on(skb);
	if (step == STEP_ON && length <= WINDOW_MASK) {
		bpf_map_update_elem(&flow_texts, key, &work->hello, BPF_ANY);
		return HELLO_HEADER;
	}
	if (step != STEP_DONE && step != STEP_BLOCKED)
		count_unreadable();
	return step == STEP_BLOCKED ? FLOW_BLOCKED : FLOW_JUDGED;
}

static __always_inline void forget_hello(struct hello *hello)
{
#pragma unroll
	for (__u32 at = 0; at < ARRAY_SIZE(hello->present); at++)
		((volatile __u64 *)hello->present)[at] = 0;
}

/*
 * Whether to drop the Initial. The keys come from the ID that the client first chose, although it
 * takes the server's as soon as it hears from it. After a Retry, or in a new connection from the
 * same port, they come from the packet's own ID.
 */
__noinline int judge_initial(frame_t *skb)
{
	struct quic *quic = only_value(&quic_scratch);
	struct scratch *work = only_value(&scratch);
	struct connection *connection;
	bool was_pending;

	if (!quic || !work)
		return false;
	connection = &quic->flow.connection;
	was_pending = connection->state == HELLO_HEADER;
	if (connection->state == FLOW_BLOCKED &&
	    (same_id(&connection->id, &quic->destination_id) || quic_open(skb)))
		return true;
	if (was_pending && !flow_fetch_text(&quic->key, &work->hello, sizeof(work->hello)))
		forget_hello(&work->hello);
	if (!was_pending || !quic_open(skb)) {
		connection->id = quic->destination_id;
		connection->state = AT_START;
		connection->next_number = 0;
		forget_hello(&work->hello);
		if (!quic_open(skb))
			return false; /* a server's, or a later one of a connection that has been
					 judged */
	}
	connection->state = read_hello(skb, work, &quic->key);
	connection->slot = work->stream.slot;
	flow_save(&quic->key, &quic->flow);
	if (was_pending && connection->state != HELLO_HEADER)
		bpf_map_delete_elem(&flow_texts, &quic->key);
	return connection->state == FLOW_BLOCKED ? BLOCKED_NOW : false;
}

/* Time spent is a debt of BUDGET_SHARE times as much, which passing time pays off. */
static __always_inline bool within_budget(__u64 *paid_off_ns, __u64 now_ns)
{
	if (*paid_off_ns < now_ns)
		*paid_off_ns = now_ns;
	return settings.scanning || *paid_off_ns - now_ns < BUDGET_BURST_NS;
}

/* Whether to drop the Initial whose header has been read. */
__noinline int meter_initial(frame_t *skb, const struct packet *packet)
{
	struct quic *quic = only_value(&quic_scratch);
	struct counters *totals = only_value(&counters);
	const union flow *known;
	__u64 *paid_off_ns, start_ns;
	int blocked;

	if (!quic || !totals || !packet)
		return false;
	/* Connections that share a socket differ in their source IDs, which never change. */
	quic->key = packet->key;
	quic->key.connection =
		((quic->source_id.words[0] * HASH_GOLDEN ^ quic->source_id.words[1]) * HASH_GOLDEN ^
		 quic->source_id.words[2]) *
			HASH_GOLDEN >>
		48;
	known = flow_find(&quic->key);
	quic->flow = known ? *known : (union flow){};
	if (quic->flow.connection.state == FLOW_JUDGED &&
	    same_id(&quic->flow.connection.id, &quic->destination_id))
		return false;
	paid_off_ns = &quic->paid_off_ns[!quic->key.egress    ? BUDGET_INCOMING :
					 skb->ingress_ifindex ? BUDGET_FORWARDED :
								BUDGET_OWN];
	start_ns = bpf_ktime_get_ns();
	quic->refusal_bytes = 0;
	if (quic->end - quic->start > QUIC_PACKET_MASK) {
		totals->unreadable_names++;
		blocked = quic->flow.connection.state == FLOW_BLOCKED;
	} else if (within_budget(paid_off_ns, start_ns)) {
		blocked = judge_initial(skb);
		if (blocked && !settings.silent)
			quic_write_close();
		*paid_off_ns +=
			min(bpf_ktime_get_ns() - start_ns, BUDGET_MAX_CHARGE_NS) * BUDGET_SHARE;
	} else {
		blocked = quic->flow.connection.state == FLOW_BLOCKED;
		totals->quic_over_budget += !blocked;
	}
	if (blocked && blocked != BLOCKED_NOW)
		count_match(ACTION_DROP, quic->flow.connection.slot, skb->len);
	return blocked;
}

/*
 * A datagram holds one packet or more, and segmentation offload puts many datagrams in one frame.
 */
__noinline int judge_quic_packets(frame_t *skb, const struct packet *packet)
{
	struct quic *quic = only_value(&quic_scratch);
	struct scratch *work = only_value(&scratch);

	if (!quic || !work || !packet)
		return false;
	note_flow(work, packet);
	quic->end = quic->datagram_end = packet->payload_offset;
	for (int packets = 0; packets < QUIC_MAX_PACKETS && quic->end < packet->end; packets++) {
		enum quic_packet kind;

		if (quic->end >= quic->datagram_end)
			quic->datagram_end = skb->gso_size ?
						     min(quic->end + skb->gso_size, packet->end) :
						     packet->end;
		kind = quic_read_header(skb, quic->end, quic->datagram_end);
		if (kind == QUIC_INITIAL && meter_initial(skb, packet))
			return true;
		if (kind == QUIC_LAST)
			quic->end = quic->datagram_end;
	}
	return false;
}

static __always_inline void count_unknown_version(void)
{
	struct counters *totals = only_value(&counters);

	if (totals)
		totals->quic_unknown_versions++;
}

/*
 * In any version, a client's first packet has a long header and an ID of 8 bytes or more. About one
 * in eighty large datagrams of random bytes looks the same. One test, since random bits mispredict.
 */
static __always_inline bool is_first_flight(__u64 word)
{
	__u64 id_bytes = (__u8)(word >> 16),
	      signs = word & word << 1 & (7 - id_bytes) & (id_bytes - QUIC_MAX_ID_BYTES - 1);

	opaque(signs);
	return (__s64)signs < 0;
}

/* Whether the payload starts with a long header of a version that can be read. */
static __always_inline bool starts_long(frame_t *skb, const struct packet *packet)
{
	__u32 offset = packet->payload_offset;
	__u64 spare, word;
	const void *start = frame_peek(skb, offset, &spare, sizeof(spare));

	if (!start)
		return false;
	word = bpf_be64_to_cpu(load_u64(start));
	if (unlikely(quic_version_index(word >> 24) != QUIC_VERSIONS))
		return word >> 63;
	if (unlikely(is_first_flight(word)) && packet->end - offset >= QUIC_MIN_DATAGRAM_BYTES)
		count_unknown_version();
	return false;
}

/* For the datagrams after a batch's first. */
__noinline int batch_has_long(frame_t *skb, const struct packet *packet)
{
	__u64 word;

	for (__u32 nth = 1; packet && nth < QUIC_MAX_PACKETS; nth++) {
		if (!frame_copy(skb, packet->payload_offset + nth * skb->gso_size, &word,
				sizeof(word)))
			break;
		if (quic_version_index(bpf_be64_to_cpu(word) >> 24) != QUIC_VERSIONS)
			return true;
	}
	return false;
}

/* Whether to drop the frame. */
static __always_inline bool judge_quic(frame_t *skb, const struct packet *packet)
{
	if (packet->end - packet->payload_offset <= QUIC_MIN_PROTECTED_BYTES)
		return false;
	if (likely(!starts_long(skb, packet)) &&
	    likely(!skb->gso_size || !batch_has_long(skb, packet)))
		return false;
	return judge_quic_packets(skb, packet);
}
