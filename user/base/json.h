/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Writing JSON. */
#pragma once

#include <cjson/cJSON.h>

#include "base/common.h"

/* Text that is not valid UTF-8 is escaped first. NULL gives null. */
void json_add_text(cJSON *object, const char *key, const char *text);

/* Exact, where cJSON's own numbers would be rounded past 2^53. */
void json_add_count(cJSON *object, const char *key, uint64_t count);
cJSON *json_add_array(cJSON *object, const char *key);
cJSON *json_append_object(cJSON *array);

/* Prints and frees the document. */
void json_print(cJSON *document);
void json_print_line(cJSON *document);
