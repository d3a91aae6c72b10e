// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Runs a command with empty programs at an interface's native XDP hook and both tcx hooks. */
#include <bpf/bpf.h>
#include <err.h>
#include <fcntl.h>
#include <linux/if_link.h>
#include <net/if.h>
#include <unistd.h>

#include "empty_hooks.skel.h"
#include "tool.h"

/* Debian 12's headers are older than tcx. */
#define TCX_INGRESS 46
#define TCX_EGRESS 47

/* The command inherits the link, which so lasts until the command ends. */
static void attach(const struct bpf_program *program, int ifindex, int hook, __u32 flags)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .flags = flags);
	int link = must(bpf_link_create(bpf_program__fd(program), ifindex, hook, &options),
			"attach an empty program");

	if (fcntl(link, F_SETFD, 0))
		err(1, "cannot keep a link open");
}

int main(int argc, char **argv)
{
	int ifindex = argc > 2 ? (int)if_nametoindex(argv[1]) : 0;
	struct empty_hooks_bpf *empty;

	if (!ifindex)
		errx(2, "usage: empty_hooks INTERFACE COMMAND...");
	empty = empty_hooks_bpf__open_and_load();
	if (!empty)
		err(1, "cannot load the empty programs");
	attach(empty->progs.empty_xdp, ifindex, BPF_XDP, XDP_FLAGS_DRV_MODE);
	attach(empty->progs.empty_tc, ifindex, TCX_INGRESS, 0);
	attach(empty->progs.empty_tc, ifindex, TCX_EGRESS, 0);
	execvp(argv[2], argv + 2);
	err(1, "cannot run %s", argv[2]);
}
