/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* An input that a web server feeds. */
#pragma once

#include <curl/curl.h>

#include "base/address.h"
#include "fetch/input.h"

struct download {
	struct input input;
	CURLM *multi;
	CURL *transfer;
	struct curl_slist *headers;
	char *name;
	struct array block;
	struct array peers; /* of struct span: the addresses that it tried */
	uint64_t received;
	bool running;
	bool secure;
	bool answered;
	bool block_unread;
	bool unchanged; /* the server says that the validators still hold */
	char error[CURL_ERROR_SIZE];
};

/* Connects and waits for the response. `etag` and `modified` may be empty. */
bool download_start(struct download *download, const char *url, const char *etag,
		    const char *modified, struct failure *failure);

/* A header of the final response, or "". It lasts until the next call. */
const char *download_header(const struct download *download, const char *name);

/* Where redirects have led, or NULL. */
const char *download_last_url(const struct download *download);
void download_free(struct download *download);
