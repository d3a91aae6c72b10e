// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/text.h"

#include <inttypes.h>
#include <time.h>
#include <unictype.h>
#include <unistr.h>

#include "base/memory.h"

/* Format characters are left out because they can reorder or hide the text around them. */
static bool is_visible(ucs4_t character)
{
	return uc_is_print(character) && !uc_is_general_category(character, UC_FORMAT);
}

char *text_escape(const char *text, size_t length)
{
	char *escaped = must(malloc(length * 4 + 1)), *out = escaped;

	for (size_t at = 0; at < length;) {
		ucs4_t character;
		int size = u8_mbtoucr(&character, (const uint8_t *)text + at, length - at);

		if (size > 0 && is_visible(character)) {
			out = mempcpy(out, text + at, size);
			at += size;
		} else {
			out += snprintf(out, 5, "\\x%02x", (uint8_t)text[at++]);
		}
	}
	*out = '\0';
	return escaped;
}

struct short_text text_count(uint64_t count)
{
	struct short_text result = {};
	char digits[24], *out = result.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int at = 0; at < length; at++) {
		if (at && (length - at) % 3 == 0)
			*out++ = ',';
		*out++ = digits[at];
	}
	return result;
}

struct short_text text_bytes(uint64_t bytes)
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB", "PB", "EB" };
	struct short_text result;
	double value = (double)bytes;
	int unit = 0;

	for (; value >= 1000; unit++)
		value /= 1000;
	snprintf(result.text, sizeof(result.text), "%.*f %s", unit ? 1 : 0, value, units[unit]);
	return result;
}

struct short_text text_time(int64_t unix_seconds)
{
	struct short_text result = {};
	time_t when = unix_seconds;
	struct tm fields;

	if (gmtime_r(&when, &fields))
		strftime(result.text, sizeof(result.text), "%FT%TZ", &fields);
	return result;
}

bool is_one_of(const char *word, size_t length, const char *words)
{
	for (const char *at = words;
	     length && *word != ' ' && (at = strchr(at + 1, *word ?: '\n'));)
		if (at[-1] == ' ' && !strncmp(at, word, length) && !memchr(word, '\0', length) &&
		    at[length] == ' ')
			return !memchr(word, ' ', length);
	return false;
}
