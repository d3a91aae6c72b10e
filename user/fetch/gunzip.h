/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* gzip through zlib, because libarchive ignores its checksum. Other bytes pass unchanged. */
#pragma once

#define ZLIB_CONST
#include <zlib.h>

#include "fetch/input.h"

struct gunzip {
	struct input input;
	struct input *packed;
	z_stream stream;
	enum {
		GUNZIP_AT_START,
		GUNZIP_OFF,
		GUNZIP_IN_MEMBER,
		GUNZIP_AFTER_MEMBER
	} stage;
	bool at_end;
	char block[FILE_BLOCK_BYTES];
};

struct gunzip *gunzip_open(struct input *packed);
void gunzip_close(struct gunzip **gunzip);
