/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Opening a file or a URL as an input. */
#pragma once

#include "fetch/download.h"
#include "snapshot/list.h"

/* Adds to `failure` if this machine's own filter is why `url` could not be reached. */
typedef void (*blame_fn)(const char *url, const struct array *peers, struct failure *failure);

struct origin {
	struct input *input;
	struct file_input *file;
	struct download download;
};

#define __cleanup_origin __cleanup(origin_close)

/* With `old`, a server is asked only for changes; `download.unchanged` says there are none. */
bool origin_open(struct origin *origin, const char *location, const struct list *old,
		 blame_fn blame, struct failure *failure);

/* Notes in `list` when and from where it was read. */
void origin_stamp(const struct origin *origin, struct list *list);
void origin_close(struct origin *origin);
