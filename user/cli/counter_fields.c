// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/counter_fields.h"

#define FIELD(name, help) [offsetof(struct counters, name) / sizeof(__u64)] = { #name, help }
#define VERDICT(name) FIELD(name##_packets, ""), FIELD(name##_bytes, "")
#define PROTOCOL(name, label)                              \
	FIELD(name##_names, "Names read from " label "."), \
		FIELD(name##_blocked, "Names blocked in " label ".")

static const struct {
	const char *name;
	const char *help;
} fields[] = {
	VERDICT(passed),
	VERDICT(dropped),
	VERDICT(flagged),
	VERDICT(allowed),
	FIELD(bloom_false_positives, "Sources that hit the Bloom filter and are not listed."),
	FIELD(unreadable_packets, "Packets that passed because their source could not be read."),
	FIELD(exempt_packets, "Packets that passed as not IP, control traffic or replies."),
	PROTOCOL(dns, "DNS"),
	PROTOCOL(tls, "TLS"),
	PROTOCOL(quic, "QUIC"),
	PROTOCOL(http, "HTTP"),
	FIELD(unreadable_names, "Requests that passed because their name could not be read."),
	FIELD(name_bloom_false_positives, "Names that hit the Bloom filter and are not listed."),
	FIELD(refusals_sent, "Blocked requests that were answered."),
	FIELD(quic_over_budget, "QUIC Initials that passed unread to save the CPU."),
	FIELD(quic_unknown_versions, "Datagrams that look like the start of another QUIC version."),
};

_Static_assert(ARRAY_SIZE(fields) == COUNTER_FIELDS, "a field is missing");

const char *counter_name(size_t field)
{
	return fields[field].name;
}

const char *counter_help(size_t field)
{
	return fields[field].help;
}

uint64_t counter_value(const struct counters *totals, size_t field)
{
	return ((const __u64 *)totals)[field];
}
