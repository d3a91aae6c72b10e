// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include <bpf/bpf.h>

#include "base/log.h"
#include "cli/judging.h"
#include "commands/commands.h"
#include "kernel/image_map.h"
#include "kernel/listener.h"
#include "kernel/programs.h"
#include "monitor/event.h"
#include "scan/capture.h"
#include "state/settings.h"
#include "state/slots.h"

/* Newer kernels refuse to test-run a frame that is shorter than its IP header. */
#define MIN_FRAME_BYTES 60

struct scanner {
	struct judging judging;
	struct filter filter;
	struct listener listener;
	int addresses_fd;
	int names_fd;
	uint64_t frame;
	uint64_t last_address_frame;
};

static void print_event(void *context, const struct event *event)
{
	struct scanner *scanner = context;
	const char *list = slot_name(&scanner->judging.state, event->slot) ?: "-";
	__cleanup_free char *name = event_name(event);
	struct span source = event_source(event);

	/* The segments of one oversized frame share their source. */
	if (!name && scanner->last_address_frame == scanner->frame)
		return;
	if (!name)
		scanner->last_address_frame = scanner->frame;
	printf("%lu\t%s\t%s\t%s\t", scanner->frame, action_name(event->action),
	       event_kind_name(event), name ?: span_text(&source).text);
	put_escaped(list, strlen(list));
	putchar('\n');
}

static int scan_frame(void *context, uint64_t number, const uint8_t *frame, size_t length)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame, .data_size_in = length);
	struct scanner *scanner = context;
	int error = bpf_prog_test_run_opts(scanner->addresses_fd, &run);
	uint8_t padded[MIN_FRAME_BYTES] = {};

	scanner->frame = number;
	run.data_size_out = 0;
	if (length < sizeof(padded)) {
		run.data_in = memcpy(padded, frame, length);
		run.data_size_in = sizeof(padded);
	}
	if (!error && run.retval != XDP_DROP && scanner->names_fd >= 0)
		error = bpf_prog_test_run_opts(scanner->names_fd, &run);
	if (error)
		return fail(error, "cannot run frame %lu: %s", number, strerror(-error));
	listener_drain(&scanner->listener);
	return 0;
}

static int load_programs(struct scanner *scanner)
{
	const struct builder *builder = &scanner->judging.compiled.builder;
	__cleanup_fd int image = image_map_create(builder->image, builder->bytes);
	struct state *state = &scanner->judging.state;
	struct settings settings;

	for (size_t index = 0; index < snapshot_count(&state->snapshot); index++)
		state->record.slots[index] = index;
	if (image < 0 || settings_make(&settings, state))
		return -EIO;
	settings.scanning = settings.silent = true;
	if (program_load(&scanner->filter, PROGRAM_XDP, image, &settings, &scanner->addresses_fd) ||
	    (builder->image->names.count &&
	     program_load(&scanner->filter, PROGRAM_NAMES, image, &settings, &scanner->names_fd)))
		return -EIO;
	return listener_start(&scanner->listener, &scanner->filter, 0, print_event, scanner);
}

enum exit_status command_scan(const struct arguments *arguments)
{
	struct scanner scanner = { .addresses_fd = -1, .names_fd = -1 };
	int result;

	if (!arguments->sources.bytes || !arguments->words.bytes)
		return fail(
			EXIT_USAGE,
			"scan needs a capture and a list, as in `bloomxdp scan traffic.pcap hosts.txt`");
	scanner.filter = filter_private();
	result = judging_from_lists(&scanner.judging, arguments,
				    &(struct gathering){ .blame = blame_own_filter });
	result = result ?: load_programs(&scanner);
	result =
		result ?: capture_read(*(const char **)arguments->words.data, scan_frame, &scanner);
	listener_stop(&scanner.listener);
	close_fd(&scanner.addresses_fd);
	close_fd(&scanner.names_fd);
	filter_close(&scanner.filter);
	judging_free(&scanner.judging);
	if (result)
		return result < 0 ? EXIT_FAILED : EXIT_IN_PART;
	return EXIT_DONE;
}
