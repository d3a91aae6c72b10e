// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/programs.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>

#include "addresses_tc.skel.h"
#include "addresses_xdp.skel.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "kernel/takeover.h"
#include "names.skel.h"
#include "stub.skel.h"

/* An LRU map lends its free entries to each CPU in batches of 128. */
#define LRU_ENTRIES_A_CPU 160

/* libbpf tells its callback of the program alone. */
static const struct bpf_object *loading;

/* True of image_map and live_map. */
static bool is_addressed_directly(int fd)
{
	const struct bpf_map *map;

	bpf_object__for_each_map(map, loading)
		if (bpf_map__fd(map) == fd)
			return ends_with(bpf_map__name(map), "_map");
	return false;
}

/* See address_of_value(). libbpf does this only for maps that it makes from global variables. */
static int address_values_directly(struct bpf_program *program, struct bpf_prog_load_opts *options,
				   long flags)
{
	size_t count = bpf_program__insn_cnt(program);
	__cleanup_free struct bpf_insn *code = zalloc(count * sizeof(*code));

	memcpy(code, bpf_program__insns(program), count * sizeof(*code));
	for (size_t at = 0; at < count; at++)
		if (code[at].code == (BPF_LD | BPF_DW) && code[at].src_reg == BPF_PSEUDO_MAP_FD &&
		    is_addressed_directly(code[at].imm))
			code[at].src_reg = BPF_PSEUDO_MAP_VALUE;
	options->prog_flags |= flags;
	return bpf_program__set_insns(program, code, count);
}

static void __attribute__((constructor)) register_handlers(void)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, xdp, .cookie = BPF_F_XDP_HAS_FRAGS,
		    .prog_prepare_load_fn = address_values_directly);
	LIBBPF_OPTS(libbpf_prog_handler_opts, tc, .prog_prepare_load_fn = address_values_directly);

	if (libbpf_register_prog_handler("xdp.frags", BPF_PROG_TYPE_XDP, BPF_XDP, &xdp) < 0 ||
	    libbpf_register_prog_handler("tc", BPF_PROG_TYPE_SCHED_CLS, 0, &tc) < 0)
		must(NULL);
}

static int load_failed(void)
{
	return fail(negative(errno),
		    "the kernel refused the filter: %s; BLOOMXDP_DEBUG=1 shows more",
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

static int adopt(struct filter *filter, enum pin pin, struct bpf_map *map)
{
	uint32_t lru_entries = LRU_ENTRIES_A_CPU * libbpf_num_possible_cpus();

	if (filter->fds[pin] >= 0)
		return bpf_map__reuse_fd(map, filter->fds[pin]) ? load_failed() : 0;
	if (bpf_map__type(map) == BPF_MAP_TYPE_LRU_HASH)
		bpf_map__set_max_entries(map, MAX(bpf_map__max_entries(map), lru_entries));
	return 0;
}

/* The object's map for each pin that it shares with the filter; NULL for the other pins. */
static void find_maps(struct bpf_map *maps[MAP_PINS], const struct bpf_object *object,
		      bool with_replies)
{
	for (enum pin pin = 0; pin < MAP_PINS; pin++)
		maps[pin] = map_for(object, pin);
	if (with_replies)
		return;
	/* Linux 6.1's verifier needs the maps of a feature that is off, so they are token ones. */
	for (enum pin pin = PIN_REPLIES; pin <= PIN_CONTACTS; pin++) {
		if (maps[pin])
			bpf_map__set_max_entries(maps[pin], 1);
		maps[pin] = NULL;
	}
}

static int load_with_maps(struct filter *filter, struct bpf_object *object, bool with_replies)
{
	struct bpf_map *maps[MAP_PINS];
	int error = 0;

	find_maps(maps, object, with_replies);
	/* Making way for one map can unpin others, so none is adopted before that is over. */
	for (enum pin pin = 0; pin < MAP_PINS && !error; pin++)
		if (maps[pin])
			error = takeover_make_way(filter, pin, maps[pin]);
	for (enum pin pin = 0; pin < MAP_PINS && !error; pin++)
		if (maps[pin])
			error = adopt(filter, pin, maps[pin]);
	if (error)
		return error;
	loading = object;
	if (bpf_object__load(object))
		return load_failed();
	for (enum pin pin = 0; pin < MAP_PINS && !error; pin++)
		if (maps[pin] && filter->fds[pin] < 0)
			error = filter_pin_copy(filter, pin, bpf_map__fd(maps[pin]));
	return error;
}

static struct bpf_object *open_object(const void *(*elf_bytes)(size_t *))
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "bloomxdp");
	size_t size;
	const void *bytes = elf_bytes(&size);

	return bpf_object__open_mem(bytes, size, &options);
}

int stubs_load(struct filter *filter, int stub_fds[HOOK_COUNT])
{
	static const char *const names[HOOK_COUNT] = {
		[TC_INGRESS] = "bloomxdp_in", [TC_EGRESS] = "bloomxdp_out", [HOOK_XDP] = "bloomxdp"
	};
	__cleanup(close_object) struct bpf_object *object = open_object(stub_bpf__elf_bytes);
	int error = object ? load_with_maps(filter, object, false) : load_failed();

	for (enum hook hook = 0; hook < HOOK_COUNT && !error; hook++)
		error = duplicate(
			bpf_program__fd(bpf_object__find_program_by_name(object, names[hook])),
			&stub_fds[hook]);
	return error;
}

int program_load(struct filter *filter, enum program program, int image_fd,
		 const struct settings *settings, int *program_fd)
{
	static const void *(*const objects[PROGRAM_COUNT])(size_t *) = {
		[PROGRAM_XDP] = addresses_xdp_bpf__elf_bytes,
		[PROGRAM_TC_ADDRESSES] = addresses_tc_bpf__elf_bytes,
		[PROGRAM_NAMES] = names_bpf__elf_bytes,
	};
	__cleanup(close_object) struct bpf_object *object = open_object(objects[program]);
	int error;

	if (!object ||
	    bpf_map__reuse_fd(bpf_object__find_map_by_name(object, "image_map"), image_fd) ||
	    bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata.settings"),
				       settings, sizeof(*settings)))
		return load_failed();
	error = load_with_maps(filter, object, settings->allow_replies);
	if (error)
		return error;
	return duplicate(bpf_program__fd(bpf_object__next_program(object, NULL)), program_fd);
}
