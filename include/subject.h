/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A name or URL in canonical form, and the keys under which an entry could cover it.
 *
 * Lists, queries and packets all go through this code. The path is canonicalised a byte at a time,
 * the Safe Browsing way, except that bytes stay decoded and letters become lower case.
 *
 * In BPF these structures live in a map, where the verifier knows no field's value: hence the
 * masks.
 */
#pragma once

#include "portable.h"

#define NAME_MAX_BYTES 253
#define LABEL_MAX_BYTES 63
#define SUBJECT_MAX_BYTES 2560
#define SUBJECT_MASK 4095
#define FOLDER_MASK 2047
#define MAX_NESTED_ESCAPES 4

struct subject {
	__u32 host_end;
	__u32 path_end; /* 0 for a bare name, and while the path is still being read */
	__u32 end;
	__u32 depth;	  /* folders in the path */
	__u32 overflowed; /* the text is only the start of the URL */
	__u32 padding;
	__u8 text[SUBJECT_MASK + 1 + 256 + 8]; /* host/path?query */
	__u16 folder_ends[FOLDER_MASK + 1];    /* just after each slash, from the root's on */
};

static __always_inline __u32 ascii_lower(__u32 byte)
{
	return byte - 'A' < 26 ? byte + 32 : byte;
}

static __always_inline __u64 lower_eight(__u64 word)
{
	__u64 ascii = word & EVERY_BYTE(0x7f);
	__u64 is_upper =
		(ascii + EVERY_BYTE(0x80 - 'A')) & ~(ascii + EVERY_BYTE(0x7f - 'Z')) & ~word;

	return word | (is_upper & EVERY_BYTE(0x80)) >> 2;
}

/* Of a lower-case digit; more than 15 for anything else. */
static __always_inline __u32 hex_value(__u32 byte)
{
	if (byte - '0' < 10)
		return byte - '0';
	return byte - 'a' < 6 ? byte - 'a' + 10 : 16;
}

static __always_inline __u8 *subject_at(struct subject *subject, __u32 index)
{
	return &subject->text[index & SUBJECT_MASK];
}

/* The caller has put a lower-case name of this length at the start of the text. */
static __always_inline void subject_set_host(struct subject *subject, __u32 length)
{
	subject->host_end = subject->end = length;
	subject->path_end = subject->depth = subject->overflowed = 0;
}

static __always_inline void subject_start_path(struct subject *subject)
{
	*subject_at(subject, subject->end++) = '/';
	subject->folder_ends[0] = subject->end;
}

/* Resolves an empty, "." or ".." segment. Any other becomes a folder if a slash ends it. */
static __always_inline void subject_end_segment(struct subject *subject, bool by_slash)
{
	__u32 start = subject->folder_ends[subject->depth & FOLDER_MASK];
	__u32 length = subject->end - start;

	if (length <= 2 && (!length || (*subject_at(subject, start) == '.' &&
					*subject_at(subject, subject->end - 1) == '.'))) {
		if (length == 2 && subject->depth)
			subject->depth--;
		subject->end = subject->folder_ends[subject->depth & FOLDER_MASK];
	} else if (by_slash) {
		*subject_at(subject, subject->end++) = '/';
		subject->folder_ends[++subject->depth & FOLDER_MASK] = subject->end;
	}
}

/* What `byte` stands for, having taken any "%X" that it completes off the text. */
static __always_inline __u32 subject_unescape(struct subject *subject, __u32 byte)
{
	byte = ascii_lower(byte);
	for (int nested = 0; nested < MAX_NESTED_ESCAPES; nested++) {
		__u32 high, low;

		if (subject->end < 2 || *subject_at(subject, subject->end - 2) != '%')
			break;
		high = hex_value(*subject_at(subject, subject->end - 1));
		low = hex_value(byte);
		if ((high | low) > 15)
			break;
		subject->end -= 2;
		byte = ascii_lower(high << 4 | low);
	}
	return byte;
}

/* Adds a byte of the path or query, as it was written. The caller stops at a '#'. */
static __always_inline void subject_push(struct subject *subject, __u32 byte)
{
	if (subject->end >= SUBJECT_MAX_BYTES) {
		subject->overflowed = true;
		return;
	}
	if (byte == '?' && !subject->path_end) {
		subject_end_segment(subject, false);
		subject->path_end = subject->end;
	}
	byte = subject_unescape(subject, byte);
	if (byte == '/' && !subject->path_end)
		subject_end_segment(subject, true);
	else
		*subject_at(subject, subject->end++) = byte;
}

static __always_inline void subject_end_path(struct subject *subject)
{
	if (!subject->path_end) {
		subject_end_segment(subject, false);
		subject->path_end = subject->end;
	} else if (subject->end == subject->path_end + 1) {
		subject->end--; /* an empty query is none */
	}
}

/* In the order that a walk gives them, which is from the widest to the narrowest. */
enum key_kind {
	KEY_PARENT, /* a domain above the host */
	KEY_HOST,
	KEY_FOLDER,
	KEY_PATH,
	KEY_QUERY,
};

/* The current key is the text from `start` to `end`. */
struct walk {
	__u32 start;
	__u32 end;
	__u32 kind;
	__u32 level; /* labels in a name, or folders in a folder */
};

static __always_inline void walk_start(struct walk *walk, const struct subject *subject)
{
	*walk = (struct walk){ .start = subject->host_end + 1, .end = subject->host_end };
}

static __always_inline void walk_add_label(struct walk *walk, const struct subject *subject)
{
	__u32 start = walk->start - 1;

	for (int length = 0; length <= LABEL_MAX_BYTES && start; length++, start--)
		if (subject->text[(start - 1) & 255] == '.')
			break;
	walk->start = start;
	walk->kind = start ? KEY_PARENT : KEY_HOST;
	walk->level++;
}

static __always_inline bool walk_next(struct walk *walk, const struct subject *subject)
{
	if (walk->kind == KEY_PARENT) {
		walk_add_label(walk, subject);
		return true;
	}
	if (walk->kind == KEY_HOST)
		walk->level = 0;
	if (walk->kind <= KEY_FOLDER && walk->level < subject->depth) {
		walk->kind = KEY_FOLDER;
		walk->end = subject->folder_ends[++walk->level & FOLDER_MASK];
	} else if (walk->end < subject->path_end) {
		walk->kind = KEY_PATH;
		walk->end = subject->path_end;
	} else if (walk->end < subject->end) {
		walk->kind = KEY_QUERY;
		walk->end = subject->end;
	} else {
		return false;
	}
	return !subject->overflowed || walk->end < subject->end;
}

/* Whether the subject lies below the current key, rather than at it. */
static __always_inline bool walk_is_above(const struct walk *walk, const struct subject *subject)
{
	return walk->kind == KEY_PARENT ||
	       (walk->kind == KEY_FOLDER && walk->end < subject->path_end);
}
