// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/bpffs.h"

#include <glob.h>
#include <libgen.h>
#include <linux/magic.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/log.h"
#include "base/memory.h"
#include "host/process.h"

#define MOUNT_POINT "/sys/fs/bpf"
#define DEFAULT_ROOT MOUNT_POINT "/bloomxdp"

const char *bpffs_root(void)
{
	const char *root = getenv("BLOOMXDP_PIN_DIR");

	return root && *root ? root : DEFAULT_ROOT;
}

/* The root may not exist yet, so its parent can answer for it. */
static bool find_bpffs(dev_t *device)
{
	__cleanup_free char *path = copy_string(bpffs_root());
	const char *existing = access(path, F_OK) ? dirname(path) : path;
	struct statfs file_system;
	struct stat status;

	if (statfs(existing, &file_system) || stat(existing, &status))
		return false;
	*device = status.st_dev;
	return file_system.f_type == BPF_FS_MAGIC;
}

/* Whether `mountinfo`, which anyone may read, has a line that contains `text`. */
static bool mounts_have(const char *mountinfo, const char *text)
{
	__cleanup_file FILE *file = fopen(mountinfo, "re");
	__cleanup_free char *line = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0)
		if (strstr(line, text))
			return true;
	return false;
}

/* Mount ids are unique across namespaces, so one line in common means one namespace. */
static bool shares_mounts_with_init(void)
{
	__cleanup_free char *line = process_field(OWN_PID, "mountinfo", '\n', "");

	return line && mounts_have("/proc/1/mountinfo", line);
}

static bool another_process_mounts(dev_t device)
{
	__cleanup_free char *field = format_string(" %u:%u ", major(device), minor(device));
	__cleanup_free char *own = format_string("/proc/%d/mountinfo", getpid());
	bool found = false;
	glob_t paths;

	if (mounts_have("/proc/1/mountinfo", field))
		return getpid() != 1;
	if (glob("/proc/[0-9]*/mountinfo", GLOB_NOSORT, NULL, &paths))
		return false;
	for (size_t at = 0; at < paths.gl_pathc && !found; at++)
		found = strcmp(paths.gl_pathv[at], own) != 0 &&
			mounts_have(paths.gl_pathv[at], field);
	globfree(&paths);
	return found;
}

static int refuse_private_mounts(void)
{
	return fail(
		-EXDEV,
		"%s is private to this command, as under `ip netns exec`, so a filter would not last; use `nsenter --net=/run/netns/NAME bloomxdp ...`",
		MOUNT_POINT);
}

int bpffs_check_visible(void)
{
	dev_t device;

	if (find_bpffs(&device))
		return 0;
	if (strcmp(bpffs_root(), DEFAULT_ROOT) != 0)
		return fail(-EINVAL, "BLOOMXDP_PIN_DIR=%s is not on a bpffs; mount one or unset it",
			    bpffs_root());
	return shares_mounts_with_init() ? 0 : refuse_private_mounts();
}

int bpffs_prepare(void)
{
	int error = bpffs_check_visible();
	dev_t device;

	if (error)
		return error;
	if (!find_bpffs(&device) &&
	    (mount("bpf", MOUNT_POINT, "bpf", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=0700") ||
	     !find_bpffs(&device)))
		return fail_errno("cannot mount bpffs on %s", MOUNT_POINT);
	if (!another_process_mounts(device))
		return refuse_private_mounts();
	if (mkdir(bpffs_root(), 0700) && errno != EEXIST)
		return fail_errno("cannot make %s", bpffs_root());
	return 0;
}
