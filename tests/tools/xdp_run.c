// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Runs frames through a loaded XDP program with BPF_PROG_TEST_RUN. Each frame on stdin follows
 * its length, a native 16-bit number. Each verdict on stdout is one byte.
 *
 * FIRST_BUFFER splits each frame after that many bytes, as a driver with header split does.
 * Kernels that cannot do that refuse the run, and the exit status is then EX_UNAVAILABLE.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sysexits.h>

static int run_frame(int program_fd, const void *frame, uint16_t length, uint16_t first_buffer)
{
	struct xdp_md split = { .data_end = first_buffer };
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame, .data_size_in = length);

	if (first_buffer) {
		run.ctx_in = &split;
		run.ctx_size_in = sizeof(split);
	}
	if (bpf_prog_test_run_opts(program_fd, &run))
		err(first_buffer && errno == EINVAL ? EX_UNAVAILABLE : EXIT_FAILURE,
		    "cannot run a frame of %u bytes", length);
	return run.retval;
}

int main(int argc, char **argv)
{
	static uint8_t frame[UINT16_MAX];
	uint16_t length, first_buffer;
	int program_fd;

	if (argc != 3)
		errx(2, "usage: xdp_run PROGRAM_ID FIRST_BUFFER|0 <frames >verdicts");

	first_buffer = strtoul(argv[2], NULL, 10);
	program_fd = bpf_prog_get_fd_by_id(strtoul(argv[1], NULL, 10));
	if (program_fd < 0)
		err(EXIT_FAILURE, "cannot open program %s", argv[1]);

	while (fread(&length, sizeof(length), 1, stdin) == 1) {
		if (fread(frame, 1, length, stdin) != length)
			errx(EXIT_FAILURE, "the input ends inside a frame");
		putchar(run_frame(program_fd, frame, length, first_buffer));
	}
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
