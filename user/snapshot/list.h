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
	PART_SOURCE, /* text: the argument that led to it, such as its directory */
	PART_HOSTS4,
	PART_HOSTS6,
	PART_RANGES4,
	PART_RANGES6,
	PART_COUNT,
};

struct list_info {
	uint32_t action;
	uint32_t remote; /* fetched by URL, so it never applies to local-use addresses */
	uint64_t addresses;
	uint64_t rejected;
	int64_t updated; /* Unix time of the last good read */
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

static inline uint32_t host_line(const void *host, enum family family)
{
	return family == IPV4 ? ((const struct host4 *)host)->line :
				((const struct host6 *)host)->line;
}

static inline void hosts_push(struct array *hosts, enum family family, u128 address, uint32_t line)
{
	if (family == IPV4)
		*array_push(hosts, struct host4) = (struct host4){ (uint32_t)address, line };
	else
		*array_push(hosts, struct host6) = (struct host6){ address, line, 0 };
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
	return list->info.addresses;
}

const char *action_name(enum action action);
void list_set_text(struct list *list, enum list_part part, const char *text);

/* Puts the entries in order. Call it once, after the last one is added. */
void list_finish(struct list *list);

/* Whether the entries are as list_finish() leaves them. */
bool list_is_sound(const struct list *list);

/* The entry that covers a single address, the narrowest if several do. Returns its line, or 0. */
uint32_t list_find_address(const struct list *list, const struct span *address, struct span *entry);

/* A list that shares `list`'s memory and must not outlive it. */
struct list list_borrow(const struct list *list);
void list_free(struct list *list);
