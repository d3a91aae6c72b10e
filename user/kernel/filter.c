// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/filter.h"

#include <bpf/bpf.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/memory.h"
#include "kernel/bpffs.h"
#include "live.h"

/* Too long to be an interface's name. */
#define SHARED_FOLDER "shared_by_all_interfaces"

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

bool is_interface_name(const char *name)
{
	return *name && strlen(name) < IF_NAMESIZE && !strpbrk(name, "/: \t\n") &&
	       strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

static void replace_all(char *text, char from, char to)
{
	while ((text = strchr(text, from)))
		*text = to;
}

/* bpffs refuses dots, and no interface has a colon in its name. */
void filter_unescape_name(char *name)
{
	replace_all(name, ':', '.');
}

static bool is_shared(enum pin pin)
{
	return pin < PIN_CONTROL || pin == PIN_BAN_COUNTS;
}

static char *pin_folder(const struct filter *filter, enum pin pin)
{
	return is_shared(pin) ? format_string("%s/" SHARED_FOLDER, bpffs_root()) :
				copy_string(filter->directory);
}

static char *pin_path(const struct filter *filter, enum pin pin)
{
	__cleanup_free char *folder = pin_folder(filter, pin);

	return format_string("%s/%s", folder, pin_name(pin));
}

int filter_open(struct filter *filter, const char *name)
{
	const uint32_t zero = 0;

	*filter = (struct filter){ .directory = format_string("%s/%s", bpffs_root(), name) };
	memset(filter->fds, -1, sizeof(filter->fds));
	snprintf(filter->name, sizeof(filter->name), "%s", name);
	replace_all(strrchr(filter->directory, '/'), '.', ':');
	for (enum pin pin = 0; pin < PIN_COUNT; pin++) {
		__cleanup_free char *path = pin_path(filter, pin);

		filter->fds[pin] = bpf_obj_get(path);
		if (filter->fds[pin] < 0 && errno != ENOENT)
			return fail_errno("cannot open %s", path);
	}
	if (filter->fds[PIN_CONTROL] >= 0 &&
	    bpf_map_lookup_elem(filter->fds[PIN_CONTROL], &zero, &filter->control))
		return fail_errno("cannot read %s/control", filter->directory);
	return 0;
}

int filter_open_shared(struct filter *filter)
{
	return filter_open(filter, SHARED_FOLDER);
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

/* Unlike a namespace's inode number, its cookie is never used again. 0 on failure. */
static uint64_t netns_cookie(void)
{
	__cleanup_fd int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	uint64_t cookie = 0;

	getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &(socklen_t){ sizeof(cookie) });
	return cookie;
}

bool filter_is_foreign(const struct filter *filter)
{
	return filter->control.netns_cookie && filter->control.netns_cookie != netns_cookie();
}

/* Either side will do, since a reload may have moved on since `control` was read. */
static bool has_program(int dispatch_fd)
{
	uint32_t id;

	return !bpf_map_lookup_elem(dispatch_fd, &(uint32_t){ 0 }, &id) ||
	       !bpf_map_lookup_elem(dispatch_fd, &(uint32_t){ 1 }, &id);
}

bool filter_is_whole(const struct filter *filter)
{
	for (enum pin pin = 0; pin < PIN_FLOWS_IN; pin++)
		if (filter->fds[pin] < 0)
			return false;
	return filter->control.generation &&
	       (!(filter->control.hooks & 1 << HOOK_XDP) ||
		has_program(filter->fds[PIN_DISPATCH])) &&
	       (!(filter->control.hooks & ~(1 << HOOK_XDP)) ||
		has_program(filter->fds[PIN_TC_DISPATCH]));
}

int filter_pin(struct filter *filter, enum pin pin, int fd)
{
	__cleanup_free char *path = pin_path(filter, pin), *folder = NULL;
	__cleanup_fd int object = fd;

	folder = pin_folder(filter, pin);
	if (*filter->directory &&
	    ((mkdir(folder, 0700) && errno != EEXIST) || bpf_obj_pin(object, path)))
		return fail_errno("cannot pin %s", path);
	filter->fds[pin] = take_fd(&object);
	return 0;
}

int filter_unpin(struct filter *filter, enum pin pin)
{
	__cleanup_free char *path = pin_path(filter, pin);

	if (unlink(path) && errno != ENOENT)
		return fail_errno("cannot remove %s", path);
	close_fd(&filter->fds[pin]);
	return 0;
}

struct bpf_link_info filter_link_info(const struct filter *filter, enum pin pin)
{
	struct bpf_link_info info = {};

	bpf_obj_get_info_by_fd(filter->fds[pin], &info, &(uint32_t){ sizeof(info) });
	return info;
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
		error = is_shared(pin) == shared ? filter_unpin(filter, pin) : 0;
	return error;
}

static int remove_folder(const char *folder)
{
	return rmdir(folder) && errno != ENOENT ? fail_errno("cannot remove %s", folder) : 0;
}

/* The filter's own folder goes last, since it is how the next `unload` finds work left undone. */
int filter_remove(struct filter *filter)
{
	__cleanup_free char *shared = pin_folder(filter, PIN_LIVE);
	int error = remove_pins(filter, false);
	struct stat root;

	/* A folder has two links, and one more for each folder in it. */
	if (!error && !stat(bpffs_root(), &root) &&
	    root.st_nlink <= 3U + !access(filter->directory, F_OK))
		error = remove_pins(filter, true) ?: remove_folder(shared);
	return error ?: remove_folder(filter->directory);
}

int filter_commit(struct filter *filter, struct control control)
{
	const uint32_t zero = 0;

	control.netns_cookie = netns_cookie();
	if (!control.netns_cookie ||
	    bpf_map_update_elem(filter->fds[PIN_CONTROL], &zero, &control, BPF_ANY))
		return fail_errno("%s: cannot switch to the new lists", filter->name);
	filter->control = control;
	return 0;
}

struct bpf_map_info map_info(int fd)
{
	struct bpf_map_info info = {};

	bpf_obj_get_info_by_fd(fd, &info, &(uint32_t){ sizeof(info) });
	return info;
}

int map_inner(int outer_fd, uint32_t slot)
{
	uint32_t id;

	return bpf_map_lookup_elem(outer_fd, &slot, &id) ?: bpf_map_get_fd_by_id(id);
}

int map_view(int fd, bool writable, struct array *view)
{
	struct bpf_map_info info = map_info(fd);
	size_t bytes = (size_t)info.value_size * info.max_entries;
	void *data = mmap(NULL, bytes, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, 0);

	if (data == MAP_FAILED)
		return fail_errno("cannot map the BPF map %s", info.name);
	*view = array_borrow(data, bytes);
	return 0;
}

void map_unview(struct array *view)
{
	if (view->data)
		munmap(view->data, view->bytes);
	*view = (struct array){};
}

int filter_view_live(const struct filter *filter, struct array *view)
{
	if (map_info(filter->fds[PIN_LIVE]).value_size != sizeof(struct live))
		return fail(
			-EPROTO,
			"another version of bloomxdp loaded the filter; take it over with `bloomxdp reload`");
	return map_view(filter->fds[PIN_LIVE], true, view);
}

static uint64_t map_bytes(int fd)
{
	__cleanup_free char *path = format_string("/proc/self/fdinfo/%d", fd), *line = NULL;
	__cleanup_file FILE *file = fopen(path, "re");
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0)
		if (!strncmp(line, "memlock:", 8))
			return strtoull(line + 8, NULL, 10);
	return 0;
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
