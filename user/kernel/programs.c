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
#include "names.skel.h"
#include "stub.skel.h"

/* An LRU map lends its free entries to each CPU in batches of 128. */
#define LRU_ENTRIES_A_CPU 160

#define COMPLAINT_PREFIX "libbpf: Kernel error message: "

static char complaint[256];

/* libbpf gives the kernel's explanations out only as log lines. */
static int __printf(2, 0)
	print_libbpf(enum libbpf_print_level level, const char *format, va_list args)
{
	__cleanup_free char *line = level <= LIBBPF_INFO ? vformat_string(format, args) : NULL;

	if (line && starts_with(line, COMPLAINT_PREFIX))
		snprintf(complaint, sizeof(complaint), "%.*s",
			 (int)(strcspn(line, "\n") - strlen(COMPLAINT_PREFIX)),
			 line + strlen(COMPLAINT_PREFIX));
	else if (line && getenv("BLOOMXDP_DEBUG"))
		fputs(line, stderr);
	return 0;
}

const char *kernel_complaint(void)
{
	static char taken[sizeof(complaint)];

	memcpy(taken, complaint, sizeof(taken));
	*complaint = '\0';
	return taken;
}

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

static void __attribute__((constructor)) set_up_libbpf(void)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, xdp, .cookie = BPF_F_XDP_HAS_FRAGS,
		    .prog_prepare_load_fn = address_values_directly);
	LIBBPF_OPTS(libbpf_prog_handler_opts, tc, .prog_prepare_load_fn = address_values_directly);

	libbpf_set_print(print_libbpf);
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

/* Returns 1 if the pinned map has another shape than `map`, which may be NULL. */
static int is_misfit(const struct filter *filter, enum pin pin, const struct bpf_map *map)
{
	struct bpf_map_info info;

	if (!map || filter->fds[pin] < 0)
		return 0;
	info = map_info(filter->fds[pin]);
	if (!info.id)
		return fail_errno("cannot inspect the map %s of %s", pin_name(pin), filter->name);
	return info.type != bpf_map__type(map) || info.key_size != bpf_map__key_size(map) ||
	       info.value_size != bpf_map__value_size(map);
}

/*
 * Another version of bloomxdp made this map. Its programs keep it until the commit. Bans come back
 * from disk and flows are learnt again, but counters have to be carried over.
 */
static int set_aside(struct filter *filter, enum pin pin)
{
	int error = 0, fd;

	/* The stubs hold these, and would never see their successors. */
	if (pin >= PIN_CONTROL && pin <= PIN_TC_DISPATCH)
		return fail(-EPROTO,
			    "the filter on %s cannot be taken over; unload it, then load again",
			    filter->name);
	/* The maps of bans make sense only together. */
	if (pin <= PIN_BAN_FILTERS) {
		for (pin = PIN_LIVE; pin <= PIN_BAN_FILTERS && !error; pin++)
			error = filter_unpin(filter, pin);
		return error ?: filter_unpin(filter, PIN_BAN_COUNTS);
	}
	if (pin == PIN_COUNTERS && filter->fds[PIN_OLD_COUNTERS] < 0)
		error = duplicate(filter->fds[pin], &fd) ?:
							   filter_pin(filter, PIN_OLD_COUNTERS, fd);
	return error ?: filter_unpin(filter, pin);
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

static int load_with_maps(struct filter *filter, struct bpf_object *object, bool with_replies)
{
	struct bpf_map *maps[PIN_TC_INGRESS];
	int error = 0, fd;

	for (enum pin pin = 0; pin < PIN_TC_INGRESS; pin++)
		maps[pin] = map_for(object, pin);
	/* Linux 6.1's verifier needs the maps of a feature that is off, so they are token ones. */
	for (enum pin pin = PIN_REPLIES; pin <= PIN_CONTACTS && !with_replies; pin++) {
		if (maps[pin])
			bpf_map__set_max_entries(maps[pin], 1);
		maps[pin] = NULL;
	}
	for (enum pin pin = 0; pin < PIN_TC_INGRESS && !error; pin++) {
		error = is_misfit(filter, pin, maps[pin]);
		if (error > 0)
			error = set_aside(filter, pin);
	}
	for (enum pin pin = 0; pin < PIN_TC_INGRESS && !error; pin++)
		error = maps[pin] ? adopt(filter, pin, maps[pin]) : 0;
	if (error)
		return error;
	loading = object;
	if (bpf_object__load(object))
		return load_failed();
	for (enum pin pin = 0; pin < PIN_TC_INGRESS && !error; pin++)
		if (maps[pin] && filter->fds[pin] < 0)
			error = duplicate(bpf_map__fd(maps[pin]), &fd) ?:
									 filter_pin(filter, pin, fd);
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
