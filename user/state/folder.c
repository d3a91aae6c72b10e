// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/memory.h"

const char *state_root(void)
{
	const char *root = getenv("BLOOMXDP_STATE_DIR");

	return root && *root ? root : "/var/lib/bloomxdp";
}

char *state_path(const char *name, const char *suffix)
{
	return format_string("%s/%s%s", state_root(), name, suffix);
}

static int lock(const char *path, int flags)
{
	__cleanup_fd int fd = -1;

	if (mkdir(state_root(), 0700) && errno != EEXIST)
		return fail_errno("cannot make %s", state_root());
	fd = open(path, flags | O_CLOEXEC, 0600);
	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) && isatty(STDERR_FILENO))
		warn("waiting for another bloomxdp command to finish");
	if (fd < 0 || flock(fd, LOCK_EX))
		return fail_errno("cannot lock %s", path);
	return take_fd(&fd);
}

int state_lock(void)
{
	return lock(state_root(), O_RDONLY | O_DIRECTORY);
}

int state_lock_bans(void)
{
	__cleanup_free char *path = state_path("bans", ".lock");

	return lock(path, O_RDONLY | O_CREAT);
}

int state_flush(void)
{
	__cleanup_fd int fd = open(state_root(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 || fsync(fd) ? fail_errno("cannot flush %s", state_root()) : 0;
}

int state_delete(const char *name, const char *suffix)
{
	__cleanup_free char *path = state_path(name, suffix);

	return unlink(path) && errno != ENOENT ? fail_errno("cannot remove %s", path) : 0;
}
