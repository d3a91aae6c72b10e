// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/rollback.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>

#include "base/log.h"

#define CONFIRMED ".confirmed"
/* A symbolic link whose target is the time, since that is made and read in one step. */
#define PENDING ".pending"
#define NEW_PENDING ".pending-new"

int64_t rollback_due_ms(const char *name)
{
	__cleanup_free char *path = state_path(name, PENDING);
	char digits[24] = {};

	return readlink(path, digits, sizeof(digits) - 1) > 0 ? strtoll(digits, NULL, 10) : 0;
}

/* When a session ends, systemd may kill all that is left in its cgroup. */
static void leave_session_cgroup(pid_t pid)
{
	__cleanup_file FILE *root = NULL;

	if (access("/run/systemd/system", F_OK))
		return;
	root = fopen("/sys/fs/cgroup/cgroup.procs", "re+");
	if (root)
		fprintf(root, "%d\n", pid);
}

static int start_timer(const char *name, const char *due)
{
	char *const argv[] = { "bloomxdp", TIMER_COMMAND, (char *)name, (char *)due, NULL };
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	pid_t pid;
	int error;

	posix_spawnattr_init(&attributes);
	posix_spawn_file_actions_init(&files);
	error = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	for (int fd = 0; fd <= STDERR_FILENO && !error; fd++)
		error = posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
	if (!error)
		error = posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
	if (!error)
		error = posix_spawn(&pid, "/proc/self/exe", &files, &attributes, argv, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	if (error)
		return fail(-error, "cannot start the rollback timer: %s", strerror(error));
	leave_session_cgroup(pid);
	return 0;
}

static int keep_confirmed(const char *name)
{
	__cleanup_free char *saved = state_path(name, SAVED);
	__cleanup_free char *confirmed = state_path(name, CONFIRMED);
	int error = state_delete(name, CONFIRMED);

	if (!error && link(saved, confirmed) && errno != ENOENT)
		return fail_errno("cannot keep %s", confirmed);
	return error;
}

/* The timer starts first: it waits for the lock, and ends if its time was never set. */
int rollback_arm(const char *name, int64_t due_ms)
{
	__cleanup_free char *due = format_string("%ld", due_ms);
	__cleanup_free char *staged = state_path(name, NEW_PENDING);
	__cleanup_free char *pending = state_path(name, PENDING);
	int error = rollback_due_ms(name) ? 0 : keep_confirmed(name);

	if (!error)
		error = start_timer(name, due) ?: state_delete(name, NEW_PENDING);
	if (!error && (symlink(due, staged) || rename(staged, pending)))
		error = fail_errno("cannot write %s", pending);
	return error ?: state_flush();
}

int rollback_disarm(const char *name)
{
	return state_delete(name, PENDING) ?: state_delete(name, CONFIRMED) ?: state_flush();
}

int rollback_open_confirmed(struct state *state, const struct filter *filter)
{
	__cleanup_free char *path = state_path(filter->name, CONFIRMED);
	int error = rollback_due_ms(filter->name) ? state_open_file(state, path, CHECK_ALL) :
						    state_open(state, filter, CHECK_ALL);

	return error == -ENOENT ? 0 : error;
}
