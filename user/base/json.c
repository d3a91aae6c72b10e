// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/json.h"

#include <unistr.h>

#include "base/memory.h"
#include "base/text.h"

void json_add_text(cJSON *object, const char *key, const char *text)
{
	bool is_valid = !text || !u8_check((const uint8_t *)text, strlen(text));
	__cleanup_free char *escaped = is_valid ? NULL : text_escape(text, strlen(text));

	must(text ? cJSON_AddStringToObject(object, key, escaped ?: text) :
		    cJSON_AddNullToObject(object, key));
}

void json_add_count(cJSON *object, const char *key, uint64_t count)
{
	__cleanup_free char *digits = format_string("%lu", count);

	must(cJSON_AddRawToObject(object, key, digits));
}

cJSON *json_add_array(cJSON *object, const char *key)
{
	return must(cJSON_AddArrayToObject(object, key));
}

cJSON *json_append_object(cJSON *array)
{
	cJSON *object = must(cJSON_CreateObject());

	cJSON_AddItemToArray(array, object);
	return object;
}

static void print(cJSON *document, char *text)
{
	/* cJSON leaves DEL and the C1 controls as they are, and a terminal would obey them. */
	for (const uint8_t *at = must(text); *at; at++) {
		if (*at == 0x7f || (*at == 0xc2 && at[1] < 0xa0))
			printf("\\u%04x", *at == 0x7f ? *at : *++at);
		else
			putchar_unlocked(*at);
	}
	putchar('\n');
	free(text);
	cJSON_Delete(document);
}

void json_print(cJSON *document)
{
	print(document, cJSON_Print(document));
}

void json_print_line(cJSON *document)
{
	print(document, cJSON_PrintUnformatted(document));
}
