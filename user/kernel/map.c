// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/map.h"

#include <bpf/bpf.h>
#include <sys/mman.h>

#include "base/log.h"
#include "host/process.h"

int map_inspect(int fd, struct bpf_map_info *info)
{
	memset(info, 0, sizeof(*info));
	if (bpf_obj_get_info_by_fd(fd, info, &(uint32_t){ sizeof(*info) }))
		return fail_errno("cannot inspect a BPF map");
	return 0;
}

int map_id(int fd)
{
	struct bpf_map_info info;

	if (fd < 0)
		return 0;
	return map_inspect(fd, &info) ?: (int)info.id;
}

int map_inner(int outer_fd, uint32_t slot)
{
	uint32_t id;

	return bpf_map_lookup_elem(outer_fd, &slot, &id) ?: bpf_map_get_fd_by_id(id);
}

int map_view(int fd, bool writable, struct array *view)
{
	struct bpf_map_info info;
	int error = map_inspect(fd, &info);
	size_t bytes;
	void *data;

	if (error)
		return error;
	bytes = (size_t)info.value_size * info.max_entries;
	data = mmap(NULL, bytes, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, 0);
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

int map_has_program(int dispatch_fd)
{
	uint32_t id;

	for (uint32_t side = 0; side < 2; side++) {
		if (!bpf_map_lookup_elem(dispatch_fd, &side, &id))
			return 1;
		if (errno != ENOENT)
			return fail_errno("cannot tell which programs run");
	}
	return 0;
}

uint64_t map_bytes(int fd)
{
	__cleanup_free char *file = format_string("fdinfo/%d", fd);
	__cleanup_free char *bytes = process_field(OWN_PID, file, '\n', "memlock:");

	return bytes ? strtoull(bytes, NULL, 10) : 0;
}
