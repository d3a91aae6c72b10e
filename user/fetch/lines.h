/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* From blocks of UTF-8, or of UTF-16 with a byte-order mark, to lines of UTF-8. */
#pragma once

#include "fetch/input.h"

#define MAX_LINE_BYTES (64 << 10)

struct line_sink {
	/* Sees the start of each file before its first line. It may be NULL. */
	bool (*preview)(struct line_sink *sink, const char *text, size_t bytes);
	/* A line that is not empty, without its ending. It may hold NULs, and one follows it. */
	bool (*line)(struct line_sink *sink, const char *line, size_t bytes, uint32_t number);
	/* Hears from lines_read() after each block how far it has come. It may be NULL. */
	void (*advance)(struct line_sink *sink, uint32_t lines);
};

/* Unpacks the input and splits it. The members of an archive count as one file. */
bool lines_read(struct input *input, struct line_sink *sink);

/* The same with no unpacking, so that each line is handed over as soon as it has come. */
bool lines_read_plain(struct input *input, struct line_sink *sink);
