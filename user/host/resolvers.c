// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* The DNS servers that this machine asks, and those that a stub on it forwards to. */
#include <glob.h>

#include "formats/address_syntax.h"
#include "host/find.h"

struct setting {
	const char *files;
	const char *keyword;
};

/* A stub may serve only this machine's clients, so its settings count whatever resolv.conf says. */
static const struct setting settings[] = {
	{ "/etc/resolv.conf", "nameserver" },
	{ "/run/{systemd/resolve/,NetworkManager/no-stub-,dnsmasq/}resolv.conf", "nameserver" },
	{ "{/run/resolvconf/interface/*,/etc/resolv.dnsmasq*,/etc/ppp/resolv.conf}", "nameserver" },
	{ "/etc/{dnsmasq.conf,dnsmasq.d/*.conf,pihole/dnsmasq.conf}", "server" },
	{ "/etc/unbound/{unbound.conf,unbound.conf.d/*.conf,conf.d/*.conf}", "forward-addr:" },
};

static bool parse_setting(const char *line, const char *keyword, struct span *address)
{
	line = skip_blanks(line);
	if (!starts_with(line, keyword))
		return false;
	line += strlen(keyword);
	line += strspn(line, " \t=\"");
	/* dnsmasq's server=/domain/address */
	if (*line == '/')
		line = strrchr(line, '/') + 1;
	return scan_address(line, address);
}

static void read_setting(const struct setting *setting, struct array *found)
{
	glob_t paths;

	if (glob(setting->files, GLOB_BRACE, NULL, &paths))
		return;
	for (size_t at = 0; at < paths.gl_pathc; at++) {
		__cleanup_file FILE *file = fopen(paths.gl_pathv[at], "re");
		__cleanup_free char *line = NULL;
		struct span address;
		size_t size = 0;

		while (file && getline(&line, &size, file) > 0)
			if (parse_setting(line, setting->keyword, &address) && !is_sink(&address))
				*array_push(found, struct span) = address;
	}
	globfree(&paths);
}

int find_resolvers(struct array *found)
{
	for (size_t at = 0; at < ARRAY_SIZE(settings); at++)
		read_setting(&settings[at], found);
	return 0;
}
