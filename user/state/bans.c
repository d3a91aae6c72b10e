// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/bans.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/log.h"
#include "kernel/ban_table.h"
#include "snapshot/file.h"
#include "state/folder.h"

int bans_open(struct snapshot *saved)
{
	__cleanup_free char *path = state_path("bans", "");
	int error = snapshot_open(saved, path, CHECK_ALL);

	if (!error && !bans_are_sound(bans_in(saved)))
		error = fail(-EBADMSG, "cannot use %s: it is damaged", path);
	if (error == -EBADMSG)
		warn("remove %s to go on without those bans", path);
	return error == -ENOENT ? 0 : error;
}

/* Returns 1 if the new file is in place but may not have reached the disk. */
static int save(const struct array *bans)
{
	__cleanup_free char *path = state_path("bans", ""), *staged = state_path("bans", ".new");
	__cleanup_fd int fd = open(staged, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	struct snapshot snapshot = { .extras[EXTRA_BANS] = *bans };
	int error = fd < 0 ? fail_errno("cannot write %s", staged) :
			     snapshot_write(&snapshot, fd, staged);

	if (!error && rename(staged, path))
		error = fail_errno("cannot save %s", path);
	if (error)
		unlink(staged);
	return error ?: !!state_flush();
}

struct kernel_bans {
	struct filter shared;
	struct array view;
	struct live *live; /* NULL if no filter is loaded */
};

static int kernel_bans_open(struct kernel_bans *kernel)
{
	int error = filter_open_shared(&kernel->shared);

	if (!error && kernel->shared.fds[PIN_LIVE] >= 0)
		error = filter_view_live(&kernel->shared, &kernel->view);
	kernel->live = kernel->view.data;
	/* A first load is still making the tables, and will fill them from the file. */
	for (enum pin pin = PIN_BAN_HOSTS; kernel->live && pin <= PIN_BAN_FILTERS; pin++) {
		if (kernel->shared.fds[pin] < 0) {
			kernel->live->bans_in_step = false;
			kernel->live = NULL;
		}
	}
	return error;
}

static void kernel_bans_close(struct kernel_bans *kernel)
{
	map_unview(&kernel->view);
	filter_close(&kernel->shared);
}

/*
 * The kernel changes first, and the file is the commit. Whoever finds the two out of step makes
 * the kernel follow the file.
 */
int bans_replace(const struct array *old, const struct array *new)
{
	__cleanup(kernel_bans_close) struct kernel_bans kernel = {};
	int result = kernel_bans_open(&kernel);
	bool was_in_step;

	if (result)
		return result;
	if (!kernel.live) {
		result = save(new);
		return result < 0 ? result : 1;
	}
	was_in_step = kernel.live->bans_in_step;
	kernel.live->bans_in_step = false;
	result = ban_table_update(&kernel.shared, kernel.live, was_in_step ? old : NULL, new);
	if (!result)
		result = save(new);
	if (result >= 0) {
		kernel.live->bans_in_step = true;
		return 0;
	}
	kernel.live->bans_in_step = !ban_table_update(&kernel.shared, kernel.live, NULL, old);
	return result;
}

int bans_bring_in_step(void)
{
	__cleanup(kernel_bans_close) struct kernel_bans kernel = {};
	__cleanup_snapshot struct snapshot saved = {};
	__cleanup_fd int lock = -1;
	int error = kernel_bans_open(&kernel);

	if (error || !kernel.live || kernel.live->bans_in_step)
		return error;
	lock = state_lock_bans();
	if (lock < 0 || kernel.live->bans_in_step)
		return MIN(lock, 0);
	error = bans_open(&saved);
	if (!error)
		error = ban_table_update(&kernel.shared, kernel.live, NULL, bans_in(&saved));
	kernel.live->bans_in_step = !error;
	return error;
}

bool bans_left_out(void)
{
	__cleanup(kernel_bans_close) struct kernel_bans kernel = {};
	__cleanup_fd int lock = -1;

	if (kernel_bans_open(&kernel) || !kernel.live || kernel.live->bans_in_step)
		return false;
	/* They are also out of step for as long as another command is changing them. */
	lock = state_lock_bans();
	return lock < 0 || !kernel.live->bans_in_step;
}

int bans_count(size_t *count)
{
	__cleanup_snapshot struct snapshot saved = {};
	int64_t now_ms = clock_ms(CLOCK_REALTIME);
	int error = bans_open(&saved);

	*count = 0;
	array_for_each(ban, bans_in(&saved), const struct ban)
		*count += ban->expiry_ms > now_ms;
	return error;
}
