// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lists/origin.h"

#include <time.h>

#include "fetch/location.h"

bool origin_open(struct origin *origin, const char *location, const struct list *old,
		 blame_fn blame, struct failure *failure)
{
	struct download *download = &origin->download;

	if (!is_url(location)) {
		origin->file = file_input_open(location, failure);
		origin->input = origin->file ? &origin->file->input : NULL;
		return origin->file;
	}
	origin->input = &download->input;
	if (download_start(download, location, old ? list_text(old, PART_ETAG) : "",
			   old ? list_text(old, PART_MODIFIED) : "", failure))
		return true;
	if (blame && !download->answered && !download->received)
		blame(download_last_url(download) ?: location, &download->peers, failure);
	return false;
}

void origin_stamp(const struct origin *origin, struct list *list)
{
	const struct download *download = origin->file ? NULL : &origin->download;

	list->info.updated = time(NULL);
	list->info.remote |= !!download;
	if (download && download->unchanged)
		return;
	list_set_text(list, PART_ETAG, download ? download_header(download, "ETag") : "");
	list_set_text(list, PART_MODIFIED,
		      download ? download_header(download, "Last-Modified") : "");
}

void origin_close(struct origin *origin)
{
	file_input_close(&origin->file);
	download_free(&origin->download);
}
