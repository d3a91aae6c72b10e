// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/clock.h"

#define MAX_SECONDS (100.0 * 366 * 86400)

static const struct unit {
	char letter;
	int seconds;
} units[] = { { 'w', 604800 }, { 'd', 86400 }, { 'h', 3600 }, { 'm', 60 }, { 's', 1 } };

bool parse_duration(const char *text, int64_t *ms)
{
	double seconds = 0;

	for (const char *start = text; *text;) {
		size_t digits = strspn(text, "0123456789.");
		int factor = text == start && !text[digits];
		char *end;

		for (size_t at = 0; at < ARRAY_SIZE(units); at++)
			if (text[digits] == units[at].letter)
				factor = units[at].seconds;
		seconds += strtod(text, &end) * factor;
		if (!digits || !factor || end != text + digits)
			return false;
		text += digits + !!text[digits];
	}
	*ms = (int64_t)(MIN(seconds, MAX_SECONDS) * MS_A_SECOND);
	return *ms > 0;
}

struct short_text duration_text(int64_t ms)
{
	int64_t seconds = howmany(MAX(ms, 0), MS_A_SECOND);
	const struct unit *unit = &units[1];
	struct short_text result;
	int length;

	while (unit->seconds > MAX(seconds, 1))
		unit++;
	length = snprintf(result.text, sizeof(result.text), "%ld%c", seconds / unit->seconds,
			  unit->letter);
	seconds %= unit->seconds;
	if (seconds && seconds >= unit[1].seconds)
		snprintf(result.text + length, sizeof(result.text) - length, "%ld%c",
			 seconds / unit[1].seconds, unit[1].letter);
	return result;
}
