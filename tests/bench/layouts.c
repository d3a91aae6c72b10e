// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Builds one rival layout from IPv4 keys, pins its program, and prints bytes and build seconds. */
#include <bpf/bpf.h>
#include <err.h>
#include <stdlib.h>
#include <time.h>

#include "builders.h"
#include "layouts.skel.h"
#include "tool.h"

#define SEEDS_MAX 20

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void build_with_any_seed(builder *build_image, struct build *build)
{
	for (int attempt = 0; attempt < SEEDS_MAX; attempt++) {
		build->shape.seed = random();
		if (build_image(build))
			return;
		free(build->image);
	}
	errx(1, "none of %d seeds places every key", SEEDS_MAX);
}

static void load_and_pin(const struct build *build, const char *layout, const char *pin)
{
	struct layouts_bpf *rivals = layouts_bpf__open();
	struct bpf_program *program;

	if (!rivals)
		err(1, "cannot open the layouts");
	program = bpf_object__find_program_by_name(rivals->obj, layout);
	rivals->rodata->shape = build->shape;
	must(bpf_program__set_autoload(program, true), "choose a program");
	must(bpf_map__set_value_size(rivals->maps.images, build->size), "size the image");
	must(layouts_bpf__load(rivals), "load the program");
	must(bpf_map_update_elem(bpf_map__fd(rivals->maps.images), &(__u32){ 0 }, build->image, 0),
	     "fill the image");
	must(bpf_program__pin(program, pin), "pin the program");
	layouts_bpf__destroy(rivals);
}

int main(int argc, char **argv)
{
	struct build build = {};
	double start;

	if (argc != 5 || !builder_for(argv[1]))
		errx(2, "usage: layouts LAYOUT BITS-A-KEY KEYS PIN");
	build.bits_per_key = strtoul(argv[2], NULL, 10);
	build.keys = map_records(argv[3], sizeof(*build.keys), &build.count);
	start = seconds_now();
	build_with_any_seed(builder_for(argv[1]), &build);
	printf("%zu %f\n", build.size, seconds_now() - start);
	load_and_pin(&build, argv[1], argv[4]);
	free(build.image);
	return 0;
}
