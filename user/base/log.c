// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/log.h"

#include "base/memory.h"
#include "base/progress.h"
#include "base/text.h"

static void __printf(3, 0)
	put_line(FILE *stream, const char *cause, const char *format, va_list args)
{
	__cleanup_free char *raw = vformat_string(format, args);
	__cleanup_free char *line = text_escape(raw, strlen(raw));

	progress_wipe();
	if (stream == stderr)
		fflush(stdout);
	fprintf(stream, "%s%s%s%s\n", stream == stderr ? "bloomxdp: " : "", line, cause ? ": " : "",
		cause ?: "");
}

void say(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_line(stdout, NULL, format, args);
	va_end(args);
}

void put_escaped(const char *text, size_t length)
{
	__cleanup_free char *escaped = NULL;
	bool is_plain = true;

	for (size_t at = 0; at < length; at++)
		is_plain &= text[at] >= ' ' && text[at] <= '~';
	if (is_plain) {
		fwrite_unlocked(text, 1, length, stdout);
		return;
	}
	escaped = text_escape(text, length);
	fputs(escaped, stdout);
}

void warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_line(stderr, NULL, format, args);
	va_end(args);
}

int warn_errno(const char *format, ...)
{
	int error = errno;
	va_list args;

	va_start(args, format);
	put_line(stderr, strerror(error), format, args);
	va_end(args);
	return error;
}
