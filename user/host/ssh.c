// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* The SSH client behind this command. sudo clears the environment, so ancestors are asked too. */
#include <glob.h>

#include "formats/address_syntax.h"
#include "host/find.h"
#include "host/process.h"

#define MAX_ANCESTORS 64

static bool add_client_of(long pid, struct array *found)
{
	__cleanup_free char *value = process_field(pid, "environ", '\0', "SSH_CONNECTION=") ?:
					     process_field(pid, "environ", '\0', "SSH_CLIENT=");
	struct span client;

	if (!value || !scan_address(value, &client))
		return false;
	*array_push(found, struct span) = client;
	return true;
}

static long status_number(long pid, const char *label)
{
	__cleanup_free char *value = process_field(pid, "status", '\n', label);

	return value ? strtol(value, NULL, 10) : -1;
}

static bool is_multiplexer(long pid)
{
	__cleanup_free char *name = process_field(pid, "comm", '\n', "");

	return name && (starts_with(name, "tmux") || !strcasecmp(name, "screen\n"));
}

/* Under tmux or screen the environment names an earlier login; attached clients have today's. */
static void add_multiplexer_clients(long uid, struct array *found)
{
	glob_t processes;

	if (glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes))
		return;
	for (size_t at = 0; at < processes.gl_pathc; at++) {
		long pid = strtol(processes.gl_pathv[at] + strlen("/proc/"), NULL, 10);

		if (is_multiplexer(pid) && status_number(pid, "Uid:") == uid)
			add_client_of(pid, found);
	}
	globfree(&processes);
}

int find_ssh_clients(struct array *found)
{
	long pid = getpid();
	bool known = false;

	for (int depth = 0; depth < MAX_ANCESTORS && pid > 0; depth++) {
		known = known || add_client_of(pid, found);
		if (is_multiplexer(pid))
			add_multiplexer_clients(status_number(pid, "Uid:"), found);
		pid = status_number(pid, "PPid:");
	}
	return 0;
}
