/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the formats share while a list is read: where entries go, and what earlier lines showed. */
#pragma once

#include "formats/address_syntax.h"
#include "formats/name_syntax.h"
#include "snapshot/rules.h"

#define QUOTED_LINES 5
#define QUOTED_BYTES 100
#define MAX_TITLE_LINES 3

/* How often lines were skipped or rejected for one cause. */
struct tally {
	const char *cause;
	uint64_t count;
	uint32_t first_line;
	bool rejected;
};

enum header_kind {
	HEADER_NONE,
	HEADER_UNKNOWN, /* a row of words, none of which names an entry */
	HEADER_COMMENT,
	HEADER_ROW,
};

/* The layout of a table, from its header or from its first row. */
struct columns {
	size_t count; /* 0 while unknown */
	size_t indicator;
	size_t url;	 /* the column of that name, or else `indicator` */
	uint64_t rivals; /* a bit for each other column that may yet prove to hold entries */
	enum header_kind header;
	char separator;	  /* the header's */
	bool unconfirmed; /* no row has fitted the header yet, and it may be none */
	bool is_indented; /* by a tab, which may also end a first column that has no name */
	bool has_range_start;
	bool has_range_end;
	bool has_prefix_length;
	size_t extent; /* the column that holds either */
};

static inline bool columns_are_named(const struct columns *columns)
{
	return columns->header >= HEADER_COMMENT;
}

/* What a file's lines show about how to read its others. Each file of an archive starts afresh. */
struct clues {
	uint64_t understood_before; /* in the earlier files */
	struct columns columns;
	struct columns former; /* what a header replaced, until a row bears that header out */
	bool urls_have_columns;
	bool cells_span_lines;
	bool is_adblock;
	bool starts_as_hosts;
	bool names_localhost;
	bool is_hosts;
	bool is_peerguardian;
	bool in_parentheses;
	struct name origin;
	struct span shared_sink;
};

struct title_line {
	uint32_t number;
	char text[QUOTED_BYTES + 2];
};

struct parser {
	struct list *list;
	const char *written; /* the current line, before it was made lower case */
	uint32_t line;
	struct array cancelled;		 /* of struct rule */
	struct array address_exceptions; /* of struct span */
	struct array tallies;
	struct array remarks; /* of char *: messages about single lines */
	/* Lines before the first entry that may be a title. They count only if no entry follows. */
	struct title_line titles[MAX_TITLE_LINES];
	uint32_t title_count;

	struct clues clues;
	char first_ipset[32];  /* as long as ipset allows */
	struct array held_row; /* the lines so far of a row with line breaks in a cell */
	uint32_t held_lines;
	uint32_t held_from;
	struct array said;	    /* of const char *: the causes of remarks that are made once */
	bool has_words_after_names; /* in a remark or another column */
	struct name doubtful_name;  /* on the first line, before words: it may start a title */
	uint32_t doubtful_line;
	struct subject subject;
};

/* A format's reader. It may change `line`, which is trimmed and lower case. False: "not mine". */
typedef bool (*format_fn)(struct parser *parser, char *line);

/* All of these return true, so that a format can end with one. */
bool parser_skip(struct parser *parser, const char *cause);
bool parser_reject(struct parser *parser, const char *cause);
bool parser_hold_row(struct parser *parser, const char *line);
bool parser_add_span(struct parser *parser, const struct span *span);
bool parser_except_span(struct parser *parser, const struct span *span);

/* A flag for the next three, beside enum rule_flags: cancel the equal rule and add none. */
#define RULE_CANCEL (1 << 16)

bool parser_add_name(struct parser *parser, const struct name *name, unsigned int flags);
bool parser_add_name_text(struct parser *parser, const char *text, size_t length,
			  unsigned int flags);

/* With RULE_SELF, a URL that ends in a slash does not cover what is below it. */
bool parser_add_url(struct parser *parser, const char *text, size_t length, unsigned int flags);

/* Rejects the lines of a held row whose quote is not closed. */
void parser_drop_row(struct parser *parser);

void parser_remark(struct parser *parser, const char *cause);

/* For a cause that is likely to hold for many lines. Causes are told apart by their address. */
void parser_remark_once(struct parser *parser, const char *cause);

/* Whether any line so far was an entry or a valid rule. */
bool parser_has_content(const struct parser *parser);

const struct rule *parser_finish(struct parser *parser); /* as rules_finish() */
void parser_free(struct parser *parser);
