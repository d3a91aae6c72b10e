/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reading one line, whatever its format. */
#pragma once

#include "formats/parser.h"

/* `work` has room for the line. False if the line is binary data. */
bool parse_line(struct parser *parser, const char *line, size_t length, char *work);

/* Shows the formats the start of the file. */
void parse_preview(struct parser *parser, const char *text, size_t length);
