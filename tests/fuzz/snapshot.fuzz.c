// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Any bytes as a snapshot. One that is accepted must compile and answer queries. */
#include <xxhash.h>

#include "harness.h"
#include "snapshot/file.h"

/* The file's framing, in 64-bit words. */
enum {
	HEADER_COUNTS = 1,
	HEADER_CHECKSUM,
	HEADER_WORDS
};
enum {
	SECTION_BYTES = 1,
	SECTION_CHECKSUM,
	SECTION_WORDS
};

/* Whoever forges a snapshot can compute its checksums, so they must not shield the reader. */
static void forge_checksums(uint64_t *file, size_t words)
{
	size_t directory_end, body;

	if (words < HEADER_WORDS)
		return;
	body = directory_end = HEADER_WORDS + (file[HEADER_COUNTS] >> 32) * SECTION_WORDS;
	if (directory_end > words)
		return;
	for (size_t at = HEADER_WORDS; at < directory_end; at += SECTION_WORDS) {
		uint64_t bytes = file[at + SECTION_BYTES];

		if (bytes > (words - body) * sizeof(*file))
			break;
		file[at + SECTION_CHECKSUM] = XXH3_64bits(file + body, bytes);
		memset((char *)(file + body) + bytes, 0, -bytes % sizeof(*file));
		body += howmany(bytes, sizeof(*file));
	}
	file[HEADER_CHECKSUM] =
		XXH3_64bits(file + HEADER_WORDS, (directory_end - HEADER_WORDS) * sizeof(*file));
}

/* A forged index may hide an entry from a citation, but must never cite the wrong one. */
static void check_citation(const struct judge *judge, const struct query *query,
			   const struct answer *answer)
{
	const struct citation *cause = &answer->cause;

	(void)judge;
	if (!cause->list)
		return;
	require(answer->verdict == VERDICT_SPARED || answer->verdict == cause->list->info.action ||
		answer->verdict == VERDICT_DROP);
	require(cause->rule || span_covers(&cause->span, &query->address));
}

static void try_file(const struct array *file)
{
	__cleanup_snapshot struct snapshot summary = {}, whole = {};
	const char *summary_problem = snapshot_parse(&summary, file, CHECK_SUMMARY);

	if (snapshot_parse(&whole, file, CHECK_ALL))
		return;
	require(!summary_problem && snapshot_count(&summary) == snapshot_count(&whole));
	ask_about_entries(&whole, false, 0, check_citation);
	ask_about_entries(&whole, true, 0.001, check_citation);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	__cleanup_free uint64_t *copy = memcpy(zalloc(bytes), data, bytes);
	struct array file = array_borrow(copy, bytes);
	__cleanup_snapshot struct snapshot unforged = {};

	snapshot_parse(&unforged, &file, CHECK_ALL);
	forge_checksums(copy, bytes / sizeof(*copy));
	try_file(&file);
	return 0;
}
