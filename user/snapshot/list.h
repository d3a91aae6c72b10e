/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One list's normalised entries, laid out in memory as they are in a snapshot file. */
#pragma once

#include "base/sort.h"
#include "image.h"

#define MAX_ENTRIES 50000000

/* The numbers are part of the file format. */
enum list_part {
	PART_INFO,
	PART_NAME,   /* text: the file or URL, as shown to users */
	PART_SOURCE, /* text: the name of the snapshot that it came in, if any */
	PART_ETAG,   /* text: the validators of a download */
	PART_MODIFIED,
	PART_HOSTS4,
	PART_HOSTS6,
	PART_RANGES4,
	PART_RANGES6,
	PART_RULES,
	PART_EXCEPTIONS,
	PART_RULE_TEXT,
	PART_COUNT,
};

/* The counts are of entries as they were read, repeats included. */
struct list_info {
	uint32_t action;
	uint32_t remote; /* fetched by URL, so it never applies to local-use addresses */
	uint64_t addresses;
	uint64_t names;
	uint64_t urls;
	uint64_t https_urls; /* those of the URLs whose path HTTPS hides */
	uint64_t exceptions;
	uint64_t whole_tlds;
	uint64_t skipped;
	uint64_t rejected;
	int64_t updated; /* Unix time of the last good read; 0 in a built snapshot */
};

struct host4 {
	uint32_t address;
	uint32_t line;
};

struct host6 {
	u128 address;
	uint32_t line;
	uint32_t padding;
};

#define NO_OUTER UINT32_MAX

/* Ranges keep their overlaps, because sparing depends on how each one was written. */
struct range {
	u128 first;
	u128 last;
	uint32_t line;
	uint32_t outer; /* the nearest earlier range that ends later, or NO_OUTER */
};

struct list {
	struct list_info info;
	struct array parts[PART_COUNT];
};

static inline struct span range_span(const struct range *range, enum family family)
{
	return (struct span){ range->first, range->last, family };
}

static inline const char *list_text(const struct list *list, enum list_part part)
{
	return list->parts[part].bytes ? list->parts[part].data : "";
}

static inline const char *list_name(const struct list *list)
{
	return list_text(list, PART_NAME);
}

static inline struct record_shape host_shape(enum family family)
{
	return family == IPV4 ? RECORD_SHAPE(struct host4, address) :
				RECORD_SHAPE(struct host6, address);
}

static inline size_t hosts_count(const struct array *hosts, enum family family)
{
	return hosts->bytes / host_shape(family).size;
}

static inline uint32_t host_line(const void *host, enum family family)
{
	return family == IPV4 ? ((const struct host4 *)host)->line :
				((const struct host6 *)host)->line;
}

static inline void host_write(void *host, enum family family, u128 address, uint32_t line)
{
	if (family == IPV4)
		*(struct host4 *)host = (struct host4){ (uint32_t)address, line };
	else
		*(struct host6 *)host = (struct host6){ address, line, 0 };
}

static inline void hosts_push(struct array *hosts, enum family family, u128 address, uint32_t line)
{
	host_write(array_extend(hosts, host_shape(family).size), family, address, line);
}

/* Sorts, and keeps each address once with its lowest line. */
void hosts_sort_unique(struct array *hosts, enum family family);

static inline void list_add_span(struct list *list, const struct span *span, uint32_t line)
{
	list->info.addresses++;
	if (span->first == span->last)
		hosts_push(&list->parts[PART_HOSTS4 + span->family], span->family, span->first,
			   line);
	else
		*array_push(&list->parts[PART_RANGES4 + span->family], struct range) =
			(struct range){ span->first, span->last, line, NO_OUTER };
}

static inline uint64_t list_entries(const struct list *list)
{
	return list->info.addresses + list->info.names + list->info.urls;
}

/* Entries, exceptions and valid rules that were skipped. */
static inline uint64_t list_understood(const struct list *list)
{
	return list_entries(list) + list->info.exceptions + list->info.skipped;
}

const char *action_name(enum action action);
void list_set_text(struct list *list, enum list_part part, const char *text);

/*
 * Puts the addresses in order, once, after the last one is added. Each of `exceptions`, an array
 * of struct span, is cut out of the entries that cover it.
 */
void list_finish_addresses(struct list *list, struct array *exceptions);

bool list_same_entries(const struct list *one, const struct list *other);

/* Whether the addresses are as list_finish_addresses() leaves them. */
bool list_addresses_are_sound(const struct list *list);

/* The entry that covers a single address, the narrowest if several do. Returns its line, or 0. */
uint32_t list_find_address(const struct list *list, const struct span *address, struct span *entry);

/* A list that shares `list`'s memory and must not outlive it. */
struct list list_borrow(const struct list *list);
void list_free(struct list *list);
