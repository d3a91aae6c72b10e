// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "fetch/location.h"

#include <ctype.h>
#include <xxhash.h>

#include "base/memory.h"

#define MIN_SECRET_LENGTH 24

/* Some feeds put the access key in the path: a long run of letters and digits that has both. */
static bool mask_secrets(FILE *out, const char *path, const char *end)
{
	bool masked = false;

	while (path < end) {
		size_t run = 0, digits = 0;

		for (; path + run < end && isalnum((uint8_t)path[run]); run++)
			digits += !!isdigit((uint8_t)path[run]);
		run = MAX(run, 1);
		if (run >= MIN_SECRET_LENGTH && digits && digits < run) {
			fputs("***", out);
			masked = true;
		} else {
			fwrite(path, 1, run, out);
		}
		path += run;
	}
	return masked;
}

/* A port that is no number shows a password with an unescaped slash, which ends at the last '@'. */
static const char *skip_userinfo(const char *authority)
{
	size_t host_length = strcspn(authority, "/?#");
	const char *colon = memchr(authority, ':', host_length);
	bool odd_port = colon && *authority != '[' &&
			colon + 1 + strspn(colon + 1, "0123456789") != authority + host_length;
	const char *at = memrchr(authority, '@', host_length);

	if (!at && odd_port)
		at = strrchr(authority, '@');
	return at ? at + 1 : authority;
}

static char *mask_url(const char *url)
{
	const char *authority = strstr(url, "://") + 3, *host = skip_userinfo(authority);
	const char *path = host + strcspn(host, "/?#"), *query = path + strcspn(path, "?#");
	char *name = NULL;
	size_t size;
	FILE *out = must(open_memstream(&name, &size));

	fprintf(out, "%.*s%.*s", (int)(authority - url), url, (int)(path - host), host);
	/* A short digest keeps two URLs apart that differ only in what is masked. */
	if (mask_secrets(out, path, query) || *query == '?')
		fprintf(out, "%s#%06x", *query == '?' ? "?***" : "",
			(unsigned int)XXH3_64bits(path, strlen(path)) & 0xffffff);
	fclose(out);
	return must(name);
}

char *location_public_name(const char *location)
{
	return is_url(location) ? mask_url(location) : copy_string(location);
}
