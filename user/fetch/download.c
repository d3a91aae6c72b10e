// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "fetch/download.h"

#include "base/progress.h"
#include "fetch/location.h"

#define DEFAULT_STALL_SECONDS 20
#define STALL_BYTES_A_SECOND 100L
#define TOTAL_SECONDS 900L
#define MAX_REDIRECTS 10L
#define POLL_MS 200
#define HTTP_OK 200
#define HTTP_NOT_MODIFIED 304

static size_t on_data(char *data, size_t size, size_t count, void *context)
{
	struct download *download = context;

	download->received += size * count;
	array_append(&download->block, data, size * count);
	return download->received > MAX_LIST_BYTES ? 0 : size * count;
}

static curl_socket_t on_connect(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
	struct download *download = context;
	struct span peer;

	if (purpose == CURLSOCKTYPE_IPCXN && span_of_sockaddr(&address->addr, &peer))
		*array_push(&download->peers, struct span) = peer;
	return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/* Runs once a connection stands, before each request of a chain of redirects. */
static int on_request(void *context, __maybe_unused char *peer, __maybe_unused char *local,
		      __maybe_unused int peer_port, __maybe_unused int local_port)
{
	struct download *download = context;
	const char *url = download_last_url(download);
	bool was_secure = download->secure;

	download->secure = url && !strncasecmp(url, "https:", 6);
	if (download->secure || !was_secure)
		return CURL_PREREQFUNC_OK;
	failure_set(download->input.failure, "a redirect from https to plain http was refused");
	return CURL_PREREQFUNC_ABORT;
}

static bool transfer_failed(struct download *download, CURLcode code)
{
	struct failure *failure = download->input.failure;
	const char *detail = *download->error ? download->error : curl_easy_strerror(code);

	switch (code) {
	case CURLE_PARTIAL_FILE:
		return failed(failure, "the download was cut off: %s", detail);
	case CURLE_OPERATION_TIMEDOUT:
		return failed(failure, "the download stalled and timed out: %s", detail);
	case CURLE_TOO_MANY_REDIRECTS:
		return failed(failure, "too many redirects; the server may be in a loop");
	case CURLE_UNSUPPORTED_PROTOCOL:
		return failed(failure, "a redirect to an unsafe protocol was refused: %s", detail);
	case CURLE_WRITE_ERROR:
	case CURLE_FILESIZE_EXCEEDED:
		return failed(failure, "the download is larger than 4 GiB");
	default:
		return failed(failure, "the download failed: %s", detail);
	}
}

/* Runs the transfer until it has given some bytes or ended. */
static bool pump(struct download *download)
{
	while (download->running && !download->block.bytes) {
		int active, queued;
		CURLMcode code = curl_multi_perform(download->multi, &active);
		const CURLMsg *done = curl_multi_info_read(download->multi, &queued);

		progress("downloading %s: %s", download->name, text_bytes(download->received).text);
		if (done) {
			download->running = false;
			return !done->data.result || transfer_failed(download, done->data.result);
		}
		if (!code && !download->block.bytes)
			code = curl_multi_poll(download->multi, NULL, 0, POLL_MS, NULL);
		if (code)
			return failed(download->input.failure, "%s", curl_multi_strerror(code));
	}
	return true;
}

static ssize_t read_download(struct input *input, const void **block)
{
	struct download *download = (struct download *)input;

	if (!download->block_unread)
		download->block.bytes = 0;
	download->block_unread = false;
	if (!pump(download))
		return -1;
	*block = download->block.data;
	return (ssize_t)download->block.bytes;
}

static void add_header(struct download *download, const char *name, const char *value)
{
	__cleanup_free char *header = format_string("%s: %s", name, value);

	if (*value)
		download->headers = must(curl_slist_append(download->headers, header));
}

static bool configure(struct download *download, const char *url)
{
	const char *timeout = getenv("BLOOMXDP_TIMEOUT"), *authorities = getenv("SSL_CERT_FILE");
	long stall = timeout ? strtol(timeout, NULL, 10) : 0;
	CURL *curl = download->transfer;

	stall = stall > 0 ? stall : DEFAULT_STALL_SECONDS;
	return !(
		curl_easy_setopt(curl, CURLOPT_URL, url) ||
		curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https") ||
		curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, "http,https") ||
		curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L) ||
		curl_easy_setopt(curl, CURLOPT_MAXREDIRS, MAX_REDIRECTS) ||
		curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, stall) ||
		curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall) ||
		curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, STALL_BYTES_A_SECOND) ||
		curl_easy_setopt(curl, CURLOPT_TIMEOUT, TOTAL_SECONDS) ||
		curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)MAX_LIST_BYTES) ||
		/* libcurl does not notice when compressed content is cut off, and unpack() does. */
		curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip") ||
		curl_easy_setopt(curl, CURLOPT_HTTP_CONTENT_DECODING, 0L) ||
		curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, on_request) ||
		curl_easy_setopt(curl, CURLOPT_PREREQDATA, download) ||
		curl_easy_setopt(curl, CURLOPT_USERAGENT, "bloomxdp") ||
		curl_easy_setopt(curl, CURLOPT_HTTPHEADER, download->headers) ||
		curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, download->error) ||
		curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data) ||
		curl_easy_setopt(curl, CURLOPT_WRITEDATA, download) ||
		curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, on_connect) ||
		curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, download) ||
		(authorities && curl_easy_setopt(curl, CURLOPT_CAINFO, authorities)) ||
		curl_multi_add_handle(download->multi, curl));
}

bool download_start(struct download *download, const char *url, const char *etag,
		    const char *modified, struct failure *failure)
{
	long status = 0;

	*download = (struct download){
		.input = { read_download, failure },
		.transfer = must(curl_easy_init()),
		.multi = must(curl_multi_init()),
		.name = location_public_name(url),
		.running = true,
		.block_unread = true,
	};
	add_header(download, "If-None-Match", etag);
	add_header(download, "If-Modified-Since", modified);
	if (!configure(download, url))
		return failed(failure,
			      "this libcurl cannot download safely; it must be 7.85 or later");
	if (!pump(download))
		return false;
	curl_easy_getinfo(download->transfer, CURLINFO_RESPONSE_CODE, &status);
	download->answered = true;
	download->unchanged = status == HTTP_NOT_MODIFIED && download->headers;
	return status == HTTP_OK || download->unchanged ||
	       failed(failure, "the server answered with HTTP status %ld", status);
}

const char *download_header(const struct download *download, const char *name)
{
	struct curl_header *header;

	return curl_easy_header(download->transfer, name, 0, CURLH_HEADER, -1, &header) ?
		       "" :
		       header->value;
}

const char *download_last_url(const struct download *download)
{
	char *url = NULL;

	curl_easy_getinfo(download->transfer, CURLINFO_EFFECTIVE_URL, &url);
	return url;
}

void download_free(struct download *download)
{
	if (!download->transfer)
		return;
	curl_multi_remove_handle(download->multi, download->transfer);
	curl_easy_cleanup(download->transfer);
	curl_multi_cleanup(download->multi);
	curl_slist_free_all(download->headers);
	array_free(&download->block);
	array_free(&download->peers);
	free(download->name);
}
