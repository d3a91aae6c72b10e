// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Runs frames through a loaded XDP program with BPF_PROG_TEST_RUN. Each frame on stdin follows
 * its length, a native 16-bit number. Each verdict on stdout is one byte.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int run_frame(int program_fd, const void *frame, uint16_t length)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame, .data_size_in = length);

	if (bpf_prog_test_run_opts(program_fd, &run))
		err(EXIT_FAILURE, "cannot run a frame of %u bytes", length);
	return run.retval;
}

int main(int argc, char **argv)
{
	static uint8_t frame[UINT16_MAX];
	uint16_t length;
	int program_fd;

	if (argc != 2)
		errx(2, "usage: xdp_run PROGRAM_ID <frames >verdicts");

	program_fd = bpf_prog_get_fd_by_id(strtoul(argv[1], NULL, 10));
	if (program_fd < 0)
		err(EXIT_FAILURE, "cannot open program %s", argv[1]);

	while (fread(&length, sizeof(length), 1, stdin) == 1) {
		if (fread(frame, 1, length, stdin) != length)
			errx(EXIT_FAILURE, "the input ends inside a frame");
		putchar(run_frame(program_fd, frame, length));
	}
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
