/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Output that several commands share. */
#pragma once

#include "base/json.h"
#include "image/sparing.h"

/* One line, or one member of the array "spared", for each hole that met an entry. */
void report_spared(const struct snapshot *snapshot, const struct array *holes);
void report_spared_json(cJSON *object, const struct snapshot *snapshot, const struct array *holes);

/* The same, but many local-use blocks share a line, so that they do not bury the lifelines. */
void report_spared_briefly(const struct snapshot *snapshot, const struct array *holes);

/* The lists that a change has left out. */
void report_left_lists(const struct snapshot *snapshot, const struct snapshot *previous);

/* A list's name, action and counts. */
void report_list(const struct list *list, const char *indent);
cJSON *report_list_json(cJSON *array, const struct list *list);

/* "N entries from N lists" */
struct short_text report_totals(const struct snapshot *snapshot);

/* Where lists do less than their user may think. */
void report_cautions(const struct snapshot *snapshot);

/* What else decides the traffic of an interface: bans, and a bridge's ports. */
void report_surroundings(const char *name);

/* A line if a change awaits confirming. */
void report_rollback(const char *name);
