// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/filter.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/memory.h"
#include "kernel/bpffs.h"
#include "live.h"

static char *pin_folder(const struct filter *filter, enum pin pin)
{
	return pin_is_shared(pin) ? pins_folder(SHARED_FOLDER) : copy_string(filter->directory);
}

static char *pin_path(const struct filter *filter, enum pin pin)
{
	__cleanup_free char *folder = pin_folder(filter, pin);

	return format_string("%s/%s", folder, pin_name(pin));
}

/* Unlike a namespace's inode number, its cookie is never used again. */
static int read_netns_cookie(__u64 *cookie)
{
	__cleanup_fd int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	socklen_t size = sizeof(*cookie);

	if (fd < 0 || getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, cookie, &size))
		return fail_errno("cannot identify this network namespace");
	return 0;
}

/* Either side will do, since a reload may have moved on since `control` was read. */
static int check_whole(const struct filter *filter)
{
	int is_whole = filter->control.generation != 0;

	for (enum pin pin = 0; pin < PIN_FLOWS_IN; pin++)
		if (filter->fds[pin] < 0)
			return 0;
	if (is_whole && filter->control.hooks & XDP_HOOK)
		is_whole = map_has_program(filter->fds[PIN_DISPATCH]);
	if (is_whole > 0 && filter->control.hooks & TC_HOOKS)
		is_whole = map_has_program(filter->fds[PIN_TC_DISPATCH]);
	return is_whole;
}

static int read_control(struct filter *filter)
{
	const uint32_t zero = 0;
	__u64 cookie = 0;
	int result;

	if (bpf_map_lookup_elem(filter->fds[PIN_CONTROL], &zero, &filter->control))
		return fail_errno("cannot read %s/control", filter->directory);
	result = read_netns_cookie(&cookie) ?: check_whole(filter);
	if (result < 0)
		return result;
	filter->is_whole = result;
	filter->is_foreign = filter->control.netns_cookie && filter->control.netns_cookie != cookie;
	return 0;
}

int filter_open_pins(struct filter *filter, const char *name)
{
	*filter = (struct filter){ .directory = pins_folder(name) };
	memset(filter->fds, -1, sizeof(filter->fds));
	snprintf(filter->name, sizeof(filter->name), "%s", name);
	for (enum pin pin = 0; pin < PIN_COUNT; pin++) {
		__cleanup_free char *path = pin_path(filter, pin);

		filter->fds[pin] = bpf_obj_get(path);
		if (filter->fds[pin] < 0 && errno != ENOENT)
			return fail_errno("cannot open %s", path);
	}
	return filter->fds[PIN_CONTROL] < 0 ? 0 : read_control(filter);
}

int filter_open_shared(struct filter *filter)
{
	return filter_open_pins(filter, SHARED_FOLDER);
}

struct filter filter_private(void)
{
	struct filter filter = { .directory = copy_string("") };

	memset(filter.fds, -1, sizeof(filter.fds));
	return filter;
}

void filter_close(struct filter *filter)
{
	for (enum pin pin = 0; filter->directory && pin < PIN_COUNT; pin++)
		close_fd(&filter->fds[pin]);
	free(filter->directory);
	filter->directory = NULL;
}

int filter_pin(struct filter *filter, enum pin pin, int fd)
{
	__cleanup_free char *path = pin_path(filter, pin);
	__cleanup_free char *folder = pin_folder(filter, pin);
	__cleanup_fd int object = fd;

	if (*filter->directory &&
	    ((mkdir(folder, 0700) && errno != EEXIST) || bpf_obj_pin(object, path)))
		return fail_errno("cannot pin %s", path);
	filter->fds[pin] = take_fd(&object);
	return 0;
}

int filter_pin_copy(struct filter *filter, enum pin pin, int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 3);

	return copy < 0 ? fail_errno("cannot keep a BPF object open") :
			  filter_pin(filter, pin, copy);
}

int filter_unpin(struct filter *filter, enum pin pin)
{
	__cleanup_free char *path = pin_path(filter, pin);

	if (unlink(path) && errno != ENOENT)
		return fail_errno("cannot remove %s", path);
	close_fd(&filter->fds[pin]);
	return 0;
}

int filter_unpin_range(struct filter *filter, enum pin first, enum pin last)
{
	int error = 0;

	for (enum pin pin = first; pin <= last && !error; pin++)
		error = filter_unpin(filter, pin);
	return error;
}

int filter_inspect_link(const struct filter *filter, enum pin pin, struct bpf_link_info *info)
{
	memset(info, 0, sizeof(*info));
	if (filter->fds[pin] >= 0 &&
	    bpf_obj_get_info_by_fd(filter->fds[pin], info, &(uint32_t){ sizeof(*info) }))
		return fail_errno("cannot inspect %s/%s", filter->directory, pin_name(pin));
	return 0;
}

int filter_unlink(struct filter *filter, enum pin pin)
{
	if (filter->fds[pin] >= 0 && bpf_link_detach(filter->fds[pin]))
		return fail_errno("cannot detach from %s", filter->name);
	return filter_unpin(filter, pin);
}

static int remove_pins(struct filter *filter, bool shared)
{
	int error = 0;

	for (int pin = PIN_COUNT - 1; pin >= 0 && !error; pin--)
		if (pin_is_shared(pin) == shared)
			error = filter_unpin(filter, pin);
	return error;
}

static int remove_folder(const char *folder)
{
	return rmdir(folder) && errno != ENOENT ? fail_errno("cannot remove %s", folder) : 0;
}

/* A folder has two links, and one more for each folder in it: here the shared one and ours. */
static bool is_last_filter(const struct filter *filter)
{
	nlink_t folders = access(filter->directory, F_OK) ? 1 : 2;
	struct stat root;

	return !stat(bpffs_root(), &root) && root.st_nlink <= 2 + folders;
}

/* The filter's own folder goes last, since it is how the next `unload` finds work left undone. */
int filter_remove(struct filter *filter)
{
	__cleanup_free char *shared = pins_folder(SHARED_FOLDER);
	int error = remove_pins(filter, false);

	if (!error && is_last_filter(filter))
		error = remove_pins(filter, true) ?: remove_folder(shared);
	return error ?: remove_folder(filter->directory);
}

int filter_commit(struct filter *filter, struct control control)
{
	const uint32_t zero = 0;
	int error = read_netns_cookie(&control.netns_cookie);

	if (error)
		return error;
	if (bpf_map_update_elem(filter->fds[PIN_CONTROL], &zero, &control, BPF_ANY))
		return fail_errno("%s: cannot switch to the new lists", filter->name);
	filter->control = control;
	filter->is_foreign = false;
	return 0;
}

int filter_view_live(const struct filter *filter, struct array *view)
{
	struct bpf_map_info info;
	int error = map_inspect(filter->fds[PIN_LIVE], &info);

	if (error)
		return error;
	if (info.value_size != sizeof(struct live))
		return fail(
			-EPROTO,
			"another version of bloomxdp loaded the filter; take it over with `bloomxdp reload`");
	return map_view(filter->fds[PIN_LIVE], true, view);
}

uint64_t filter_kernel_bytes(const struct filter *filter)
{
	__cleanup_fd int image = bpf_map_get_fd_by_id(filter->control.image_id);
	uint64_t bytes = map_bytes(image);

	for (enum pin pin = 0; pin < PIN_COUNT; pin++)
		if (pin != PIN_BAN_TABLE && pin != PIN_BAN_COUNTS)
			bytes += map_bytes(filter->fds[pin]);
	return bytes;
}
