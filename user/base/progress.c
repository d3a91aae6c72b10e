// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/progress.h"

#include "base/clock.h"
#include "base/memory.h"

#define QUIET_MS 300
#define REDRAW_MS 100

#define WIPE "\r\033[K"
/* A line that wrapped could not be wiped. */
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static int64_t start_ms, drawn_ms;
static const char *shown_format;

static void __attribute__((constructor)) note_start(void)
{
	start_ms = clock_ms(CLOCK_MONOTONIC);
}

static bool may_draw(int64_t pause_ms)
{
	int64_t now_ms = clock_ms(CLOCK_MONOTONIC);

	return now_ms - start_ms >= QUIET_MS && now_ms - drawn_ms >= pause_ms &&
	       isatty(STDERR_FILENO) && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

void progress(const char *format, ...)
{
	__cleanup_free char *raw = NULL, *line = NULL;
	va_list args;

	if (!may_draw(format == shown_format ? REDRAW_MS : 0))
		return;
	va_start(args, format);
	raw = vformat_string(format, args);
	va_end(args);
	line = text_escape(raw, strlen(raw));
	fprintf(stderr, WIPE WRAP_OFF "%s" WRAP_ON, line);
	drawn_ms = clock_ms(CLOCK_MONOTONIC);
	shown_format = format;
}

void progress_wipe(void)
{
	if (shown_format)
		fputs(WIPE, stderr);
	shown_format = NULL;
}
