/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Every list format. line.c says in which order a line is offered to them. */
#pragma once

#include "formats/parser.h"

/* With fewer, the second may be a remark on the first. */
#define MIN_ENTRIES_IN_A_ROW 3
extern const char only_the_first[];

bool read_adblock(struct parser *parser, char *line);
bool read_adblock_fragment(struct parser *parser, char *line);
bool read_dnsmasq(struct parser *parser, char *line);
bool read_unbound(struct parser *parser, char *line);
bool read_rpz(struct parser *parser, char *line);
bool read_hosts(struct parser *parser, char *line);
bool read_ipset(struct parser *parser, char *line);
bool read_tor(struct parser *parser, char *line);
bool read_peerguardian(struct parser *parser, char *line);
bool read_json(struct parser *parser, char *line);
bool read_table_row(struct parser *parser, char *line);

/*
 * A row that a header of known names explains, even if it starts like a comment or another format.
 * `line` still has the tabs at its ends.
 */
bool read_headed_row(struct parser *parser, char *line);

/* One address, name or URL, and any remark after it. It takes every line. */
bool read_plain(struct parser *parser, char *line);

bool is_table_row(char *line);

/* Whether it has the columns of a header that is no comment. */
bool fits_header_row(const struct parser *parser, char *line);

/* A comment that may be a table's header. */
void read_commented_header(struct parser *parser, char *text);

/* What only several lines together can show. `lines` are the first few that are no comments. */
void preview_hosts(struct parser *parser, char *const *lines, size_t count);
void preview_table(struct parser *parser, char *const *lines, size_t count);

/*
 * Reads an entry that starts with an address, and what `extent` adds: the cell that a header names
 * as its range end or prefix length. With NULL, that is whatever follows the address.
 */
bool read_address(struct parser *parser, const char *text, const char *extent);
