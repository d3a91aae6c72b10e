// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/programs.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>

#include "addresses.skel.h"
#include "base/log.h"
#include "base/memory.h"
#include "stub.skel.h"

struct shared_map {
	struct bpf_map *map;
	enum pin pin;
};

static int __printf(2, 0)
	print_libbpf(enum libbpf_print_level level, const char *format, va_list args)
{
	return level <= LIBBPF_INFO && getenv("BLOOMXDP_DEBUG") ? vfprintf(stderr, format, args) :
								  0;
}

/* The descriptor under which the object being loaded knows its image, or -1. */
static int loading_image_fd = -1;

/* See live_image(). libbpf addresses a value directly only in maps whose size the compiler set. */
static int address_image_directly(struct bpf_program *program, struct bpf_prog_load_opts *options,
				  long flags)
{
	size_t count = bpf_program__insn_cnt(program);
	__cleanup_free struct bpf_insn *code = zalloc(count * sizeof(*code));

	memcpy(code, bpf_program__insns(program), count * sizeof(*code));
	for (size_t at = 0; at < count; at++)
		if (code[at].code == (BPF_LD | BPF_DW) && code[at].src_reg == BPF_PSEUDO_MAP_FD &&
		    code[at].imm == loading_image_fd)
			code[at].src_reg = BPF_PSEUDO_MAP_VALUE;
	options->prog_flags |= flags;
	return bpf_program__set_insns(program, code, count);
}

static void __attribute__((constructor)) set_up_libbpf(void)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, xdp, .cookie = BPF_F_XDP_HAS_FRAGS,
		    .prog_prepare_load_fn = address_image_directly);

	libbpf_set_print(print_libbpf);
	if (libbpf_register_prog_handler("xdp.frags", BPF_PROG_TYPE_XDP, BPF_XDP, &xdp) < 0)
		must(NULL);
}

static int load_failed(void)
{
	return fail(
		negative(errno),
		"the kernel refused the filter: %s; it needs Linux 6.1 or later, and BLOOMXDP_DEBUG=1 shows more",
		strerror(errno));
}

static int duplicate(int fd)
{
	fd = fcntl(fd, F_DUPFD_CLOEXEC, 3);
	return fd < 0 ? fail_errno("cannot keep a BPF object open") : fd;
}

static int load_with_maps(struct filter *filter, struct bpf_object_skeleton *skeleton,
			  const struct shared_map *maps, size_t count)
{
	int error = 0;

	for (size_t at = 0; at < count; at++)
		if (filter->fds[maps[at].pin] >= 0 &&
		    bpf_map__reuse_fd(maps[at].map, filter->fds[maps[at].pin]))
			return load_failed();
	if (bpf_object__load_skeleton(skeleton))
		return load_failed();
	for (size_t at = 0; at < count && !error; at++) {
		if (filter->fds[maps[at].pin] < 0) {
			int fd = duplicate(bpf_map__fd(maps[at].map));

			error = fd < 0 ? fd : filter_pin(filter, maps[at].pin, fd);
		}
	}
	return error;
}

int program_load_stub(struct filter *filter)
{
	struct stub_bpf *object;
	int result;

	object = stub_bpf__open();
	if (!object)
		return load_failed();
	result = load_with_maps(filter, object->skeleton,
				(struct shared_map[]){ { object->maps.bss, PIN_CONTROL },
						       { object->maps.dispatch, PIN_DISPATCH } },
				2);
	result = result ?: duplicate(bpf_program__fd(object->progs.bloomxdp));
	stub_bpf__destroy(object);
	return result;
}

int program_load_addresses(struct filter *filter, int image_fd, const struct settings *settings)
{
	struct addresses_bpf *object;
	int result;

	object = addresses_bpf__open();
	if (!object)
		return load_failed();
	object->rodata->settings = *settings;
	result = bpf_map__reuse_fd(object->maps.image_map, image_fd) ? load_failed() : 0;
	loading_image_fd = bpf_map__fd(object->maps.image_map);
	result = result ?:
			  load_with_maps(
				  filter, object->skeleton,
				  (struct shared_map[]){ { object->maps.counters, PIN_COUNTERS },
							 { object->maps.list_hits, PIN_LIST_HITS } },
				  2);
	result = result ?: duplicate(bpf_program__fd(object->progs.bloomxdp_source));
	loading_image_fd = -1;
	addresses_bpf__destroy(object);
	return result;
}
