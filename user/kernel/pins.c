// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/pins.h"

#include "base/memory.h"
#include "kernel/bpffs.h"

const char *pin_name(enum pin pin)
{
	static const char *const names[PIN_COUNT] = {
		[PIN_LIVE] = "live_map",
		[PIN_BAN_HOSTS] = "ban_hosts",
		[PIN_BAN_TABLE] = "ban_table",
		[PIN_BAN_FILTERS] = "ban_filters",
		[PIN_WATCHER_RINGS] = "watcher_rings",
		[PIN_SAMPLERS] = "samplers",
		[PIN_CONTROL] = "control",
		[PIN_DISPATCH] = "dispatch",
		[PIN_TC_DISPATCH] = "tc_dispatch",
		[PIN_COUNTERS] = "counters",
		[PIN_LIST_HITS] = "list_hits",
		[PIN_FLOWS_IN] = "flows_in",
		[PIN_FLOWS_OUT] = "flows_out",
		[PIN_QUIC_SCRATCH] = "quic_scratch",
		[PIN_FLOW_TEXTS] = "flow_texts",
		[PIN_SERVERS] = "servers",
		[PIN_SCRATCH] = "scratch",
		[PIN_REPLIES] = "replies",
		[PIN_CONTACTS] = "contacts",
		[PIN_OLD_COUNTERS] = "old_counters",
		[PIN_BAN_COUNTS] = "ban_counts",
		[PIN_TC_INGRESS] = "tc_ingress_link",
		[PIN_TC_EGRESS] = "tc_egress_link",
		[PIN_XDP_LINK] = "xdp_link",
	};

	return names[pin];
}

bool pin_is_shared(enum pin pin)
{
	return pin < PIN_CONTROL || pin == PIN_BAN_COUNTS;
}

static void replace_all(char *text, char from, char to)
{
	while ((text = strchr(text, from)))
		*text = to;
}

/* bpffs refuses dots, and no interface has a colon in its name. */
char *pins_folder(const char *name)
{
	char *folder = format_string("%s/%s", bpffs_root(), name);

	replace_all(strrchr(folder, '/'), '.', ':');
	return folder;
}

void pins_unescape_name(char *name)
{
	replace_all(name, ':', '.');
}
