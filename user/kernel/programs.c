// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/programs.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>

#include "addresses.skel.h"
#include "base/log.h"
#include "base/memory.h"
#include "names.skel.h"
#include "stub.skel.h"

/* An LRU map lends its free entries to each CPU in batches of 128. */
#define LRU_ENTRIES_A_CPU 160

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
	LIBBPF_OPTS(libbpf_prog_handler_opts, tc, .prog_prepare_load_fn = address_image_directly);

	libbpf_set_print(print_libbpf);
	if (libbpf_register_prog_handler("xdp.frags", BPF_PROG_TYPE_XDP, BPF_XDP, &xdp) < 0 ||
	    libbpf_register_prog_handler("tc", BPF_PROG_TYPE_SCHED_CLS, 0, &tc) < 0)
		must(NULL);
}

static int load_failed(void)
{
	return fail(
		negative(errno),
		"the kernel refused the filter: %s; it needs Linux 6.1 or later, and BLOOMXDP_DEBUG=1 shows more",
		strerror(errno));
}

static int duplicate(int fd, int *copy)
{
	*copy = fcntl(fd, F_DUPFD_CLOEXEC, 3);
	return *copy < 0 ? fail_errno("cannot keep a BPF object open") : 0;
}

static void close_object(struct bpf_object **object)
{
	bpf_object__close(*object);
}

/* Only the stubs have a .bss, and it is the control value. */
static struct bpf_map *map_for(const struct bpf_object *object, enum pin pin)
{
	return bpf_object__find_map_by_name(object, pin == PIN_CONTROL ? ".bss" : pin_name(pin));
}

static int load_with_maps(struct filter *filter, struct bpf_object *object)
{
	uint32_t lru_entries = LRU_ENTRIES_A_CPU * libbpf_num_possible_cpus();
	int error = 0, fd;

	for (enum pin pin = 0; pin < PIN_TC_INGRESS && !error; pin++) {
		struct bpf_map *map = map_for(object, pin);

		if (map && filter->fds[pin] >= 0)
			error = bpf_map__reuse_fd(map, filter->fds[pin]);
		else if (map && bpf_map__type(map) == BPF_MAP_TYPE_LRU_HASH)
			error = bpf_map__set_max_entries(
				map, MAX(bpf_map__max_entries(map), lru_entries));
	}
	if (error || bpf_object__load(object))
		return load_failed();
	for (enum pin pin = 0; pin < PIN_TC_INGRESS && !error; pin++) {
		const struct bpf_map *map = map_for(object, pin);

		if (map && bpf_map__autocreate(map) && filter->fds[pin] < 0)
			error = duplicate(bpf_map__fd(map), &fd) ?: filter_pin(filter, pin, fd);
	}
	return error;
}

static struct bpf_object *open_object(const void *(*elf_bytes)(size_t *))
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "bloomxdp");
	size_t size;
	const void *bytes = elf_bytes(&size);

	return bpf_object__open_mem(bytes, size, &options);
}

static int take_program(const struct bpf_object *object, const char *name, int *fd)
{
	return duplicate(bpf_program__fd(bpf_object__find_program_by_name(object, name)), fd);
}

int stubs_load(struct filter *filter, struct stubs *stubs)
{
	__cleanup(close_object) struct bpf_object *object = open_object(stub_bpf__elf_bytes);
	int error = object ? load_with_maps(filter, object) : load_failed();

	error = error ?: take_program(object, "bloomxdp", &stubs->xdp);
	error = error ?: take_program(object, "bloomxdp_in", &stubs->tc[TC_INGRESS]);
	return error ?: take_program(object, "bloomxdp_out", &stubs->tc[TC_EGRESS]);
}

void stubs_close(struct stubs *stubs)
{
	close_fd(&stubs->xdp);
	for (enum tc_hook hook = 0; hook < TC_HOOK_COUNT; hook++)
		close_fd(&stubs->tc[hook]);
}

int program_load(struct filter *filter, enum program program, int image_fd,
		 const struct settings *settings, int *program_fd)
{
	__cleanup(close_object) struct bpf_object *object = open_object(
		program == PROGRAM_NAMES ? names_bpf__elf_bytes : addresses_bpf__elf_bytes);
	struct bpf_map *image = object ? bpf_object__find_map_by_name(object, "image_map") : NULL;
	int error;

	if (!image || bpf_map__reuse_fd(image, image_fd) ||
	    bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata.settings"),
				       settings, sizeof(*settings)) ||
	    bpf_map__set_autocreate(map_for(object, PIN_EVENTS), settings->reporting))
		return load_failed();
	loading_image_fd = bpf_map__fd(image);
	error = load_with_maps(filter, object);
	loading_image_fd = -1;
	return error ?:
		       duplicate(bpf_program__fd(bpf_object__next_program(object, NULL)),
				 program_fd);
}
