// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Sends prepared frames to pinned TC programs; race.h has the modes and the output. FRAMES holds
 * Ethernet frames, each padded to FRAME-BYTES, a multiple of 8.
 *
 * MAP is "-", or a pinned array, per-CPU or not, whose first WORDS 64-bit words are zeroed before
 * each packet. That lifts a rate limit, which would hide the cost behind it.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "race.h"
#include "tc_driver.skel.h"
#include "tool.h"

static void share_cleared_map(struct tc_driver_bpf *driver, const char *pin, const char *words)
{
	int fd = must(bpf_obj_get(pin), "open the map to clear");

	must(bpf_map__reuse_fd(driver->maps.cleared, fd), "share the map to clear");
	close(fd);
	driver->rodata->cleared_words = strtoul(words, NULL, 10);
}

static void load_with_frames(struct tc_driver_bpf *driver, const void *frames, size_t frame_bytes,
			     size_t count)
{
	void *values;

	driver->rodata->frame_bytes = frame_bytes;
	driver->rodata->frame_count = count;
	must(bpf_map__set_value_size(driver->maps.frames, frame_bytes), "size a frame");
	must(bpf_map__set_max_entries(driver->maps.frames, count), "size the frames");
	must(tc_driver_bpf__load(driver), "load the driver");
	values = mmap(NULL, count * frame_bytes, PROT_WRITE, MAP_SHARED,
		      bpf_map__fd(driver->maps.frames), 0);
	if (values == MAP_FAILED)
		err(1, "cannot map the frames");
	memcpy(values, frames, count * frame_bytes);
}

int main(int argc, char **argv)
{
	struct tc_driver_bpf *driver = tc_driver_bpf__open();
	size_t count, frame_bytes = argc > 6 ? strtoul(argv[2], NULL, 10) : 0;
	const void *frames;

	if (!frame_bytes || frame_bytes % 8)
		errx(2, "usage: tc_driver time|count FRAME-BYTES FRAMES MAP WORDS PIN...");
	if (!driver)
		err(1, "cannot open the driver");
	if (strcmp(argv[4], "-") != 0)
		share_cleared_map(driver, argv[4], argv[5]);
	frames = map_records(argv[3], frame_bytes, &count);
	load_with_frames(driver, frames, frame_bytes, count);

	struct track track = { .drive_fd = bpf_program__fd(driver->progs.drive),
			       .empty_fd = bpf_program__fd(driver->progs.empty),
			       .contestant_map_fd = bpf_map__fd(driver->maps.contestant),
			       .round = &driver->bss->this_round,
			       .frame = frames,
			       .frame_bytes = frame_bytes,
			       .inputs = count };

	race_run(&track, argv[1], argv + 6, argc - 6);
	tc_driver_bpf__destroy(driver);
	return 0;
}
