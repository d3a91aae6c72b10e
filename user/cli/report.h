/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Output that several commands share. */
#pragma once

#include <jansson.h>

#include "image/sparing.h"

/* A JSON string for any bytes: what is not valid UTF-8 is escaped first. */
json_t *json_text(const char *text);

/* Prints and frees the document. */
void json_print(json_t *document);

/* One line for each hole that met an entry. */
void report_spared(const struct snapshot *snapshot, const struct array *holes);
json_t *report_spared_json(const struct snapshot *snapshot, const struct array *holes);

/* A list's name, action and counts. */
json_t *report_list_json(const struct list *list);
struct short_text report_list_contents(const struct list *list);
