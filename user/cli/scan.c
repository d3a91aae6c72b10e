// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/judging.h"
#include "events.h"
#include "formats/url_syntax.h"
#include "kernel/image_map.h"
#include "kernel/programs.h"
#include "scan/capture.h"
#include "state/settings.h"

/* Newer kernels refuse to test-run a frame that is shorter than its IP header. */
#define MIN_FRAME_BYTES 60

struct scanner {
	struct judging judging;
	struct filter filter;
	struct ring_buffer *events;
	int addresses_fd;
	int names_fd;
	uint64_t frame;
	uint64_t last_address_frame;
};

static char *subject_text(const struct event *event)
{
	const struct address_event *address = (const void *)event;
	const struct subject *subject = &((const struct name_event *)event)->subject;
	struct span source;

	if (event->kind != MATCH_ADDRESS)
		return url_printable(subject->text,
				     MIN(subject->path_end ?: subject->end, SUBJECT_MASK));
	source = span_of_bytes(address->length == 4 ? IPV4 : IPV6, address->source, false);
	return copy_string(span_text(&source).text);
}

static int print_event(void *context, void *data, size_t size)
{
	static const char *const kinds[] = { [MATCH_ADDRESS] = "address",
					     [MATCH_DNS] = "dns",
					     [MATCH_TLS] = "tls",
					     [MATCH_QUIC] = "quic",
					     [MATCH_HTTP] = "http" };
	struct scanner *scanner = context;
	const struct event *event = data;
	const struct list *list = judge_list(&scanner->judging.judge, event->tag);
	const char *name = list ? list_name(list) : "-";
	__cleanup_free char *subject = subject_text(event);

	(void)size;
	/* The segments of one oversized frame share their source. */
	if (event->kind == MATCH_ADDRESS && scanner->last_address_frame == scanner->frame)
		return 0;
	if (event->kind == MATCH_ADDRESS)
		scanner->last_address_frame = scanner->frame;
	printf("%lu\t%s\t%s\t%s\t", scanner->frame,
	       action_name(image_action(scanner->judging.judge.image, event->tag)),
	       kinds[event->kind], subject);
	put_escaped(name, strlen(name));
	putchar('\n');
	return 0;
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
	ring_buffer__consume(scanner->events);
	return 0;
}

static int load_programs(struct scanner *scanner)
{
	const struct builder *builder = &scanner->judging.compiled.builder;
	__cleanup_fd int image = image_map_create(builder->image, builder->bytes);
	const struct state *state = &scanner->judging.state;
	struct settings settings;
	int error = image < 0 ? image : settings_make(&settings, state, false);

	settings.reporting = settings.silent = true;
	error = error ?:
			program_load(&scanner->filter, PROGRAM_ADDRESSES, image, &settings,
				     &scanner->addresses_fd);
	if (builder->image->names.count)
		error = error ?:
				program_load(&scanner->filter, PROGRAM_NAMES, image, &settings,
					     &scanner->names_fd);
	if (error)
		return error;
	scanner->events =
		ring_buffer__new(scanner->filter.fds[PIN_EVENTS], print_event, scanner, NULL);
	return scanner->events ? 0 : fail_errno("cannot read the programs' reports");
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
	ring_buffer__free(scanner.events);
	close_fd(&scanner.addresses_fd);
	close_fd(&scanner.names_fd);
	filter_close(&scanner.filter);
	judging_free(&scanner.judging);
	if (result)
		return result < 0 ? EXIT_FAILED : EXIT_IN_PART;
	return EXIT_DONE;
}
