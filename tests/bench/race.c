// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "race.h"

#include <bpf/bpf.h>
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tool.h"

#define ROUNDS 5
#define ROUND_PACKETS 1000000
/* Slow programs get shorter rounds, each going on from where the last stopped in the sources. */
#define ROUND_NS 150e6
#define PILOT_PACKETS 20000

struct contestant {
	int fd;
	double ns[ROUNDS];
	__u64 sent, dropped, passed;
};

/* Returns the mean time of the @timed packets that follow the @warm ones. */
static double send_packets(const struct track *track, struct contestant *to, __u32 warm,
			   __u32 timed)
{
	LIBBPF_OPTS(bpf_test_run_opts, options, .data_in = track->frame,
		    .data_size_in = track->frame_bytes, .repeat = warm + timed);
	struct round *run = track->round;

	must(bpf_map_update_elem(track->contestant_map_fd, &(__u32){ 0 }, &to->fd, 0),
	     "tail-call a contestant");
	run->packets_left = warm + timed;
	run->timed_packets = timed;
	run->dropped = run->passed = 0;
	must(bpf_prog_test_run_opts(track->drive_fd, &options), "send");
	to->sent += warm + timed;
	to->dropped += run->dropped;
	to->passed += run->passed;
	return (double)(run->end_ns - run->start_ns) / timed;
}

static void report(const struct contestant *contestant, double ns)
{
	printf("%.3f %llu %llu %llu\n", ns, contestant->sent, contestant->dropped,
	       contestant->passed);
}

static void race(const struct track *track, struct contestant *field, int count)
{
	__u32 packets[count];

	for (int i = 0; i < count; i++) {
		double ns = send_packets(track, &field[i], PILOT_PACKETS, PILOT_PACKETS);

		packets[i] = MIN(ROUND_PACKETS, ROUND_NS / ns);
	}
	/* The others have emptied the caches, so a contestant is warmed again in every round. */
	for (int round = 0; round < ROUNDS; round++)
		for (int i = 0; i < count; i++)
			field[i].ns[round] = send_packets(track, &field[i], packets[i], packets[i]);
	for (int i = 0; i < count; i++)
		report(&field[i], median(field[i].ns, ROUNDS));
}

static void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot keep to one CPU");
}

void race_run(const struct track *track, const char *mode, char **pins, int pin_count)
{
	int count = 1 + pin_count;
	struct contestant *field = must_allocate(count, sizeof(*field));

	stay_on_this_cpu();
	field[0].fd = track->empty_fd;
	for (int i = 1; i < count; i++)
		field[i].fd = must(bpf_obj_get(pins[i - 1]), "open a pinned program");

	if (!strcmp(mode, "time"))
		race(track, field, count);
	else
		for (int i = 0; i < count; i++)
			report(&field[i], send_packets(track, &field[i], 0, track->inputs));
	free(field);
}
