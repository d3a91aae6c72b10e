// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/image_map.h"

#include <bpf/bpf.h>

#include "base/log.h"
#include "kernel/map.h"

int image_map_create(const struct image *image, size_t bytes)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE | BPF_F_RDONLY_PROG);
	__cleanup_fd int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "image_map", sizeof(uint32_t),
					     bytes, 1, &options);
	const uint32_t zero = 0;

	if (fd < 0)
		return fail_errno("the kernel refused a BPF map of %zu bytes", bytes);
	/* The kernel gives no writable mapping of a map that programs may only read. */
	if (bpf_map_update_elem(fd, &zero, image, BPF_ANY) || bpf_map_freeze(fd))
		return fail_errno("cannot copy the lists into the kernel");
	return take_fd(&fd);
}

int image_map_view(uint32_t id, struct array *view)
{
	__cleanup_fd int fd = bpf_map_get_fd_by_id(id);

	if (fd < 0)
		return fd == -ENOENT ? fd : fail_errno("cannot open the running lists");
	return map_view(fd, false, view);
}
