// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/requirements.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "base/log.h"

#define OLDEST_KERNEL "6.1"

/* CAP_SYS_ADMIN stands in for CAP_BPF and CAP_PERFMON, and is needed to find a map by its id. */
static const char *missing_capability(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets))
		return NULL;
	if (!(sets[0].effective & CAP_TO_MASK(CAP_SYS_ADMIN)))
		return "CAP_SYS_ADMIN";
	return sets[0].effective & CAP_TO_MASK(CAP_NET_ADMIN) ? NULL : "CAP_NET_ADMIN";
}

int check_requirements(const char *command)
{
	const char *capability = missing_capability();
	struct utsname system;

	if (geteuid())
		return fail(-EPERM, "%s needs root; run it with sudo", command);
	if (capability)
		return fail(
			-EPERM,
			"%s needs %s, which this process lacks; grant it to the container or service",
			command, capability);
	if (!uname(&system) && strverscmp(system.release, OLDEST_KERNEL) < 0)
		return fail(-ENOSYS,
			    "this is Linux %s, and bloomxdp needs " OLDEST_KERNEL " or later",
			    system.release);
	return 0;
}
