// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Sends prepared sources to pinned XDP programs and prints, for the empty program and then for
 * each of them: gross ns a packet, packets sent, packets dropped, packets passed.
 *
 * "time" alternates the programs and takes medians; "count" sends every source to each, once.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <netinet/if_ether.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "driver.skel.h"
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

struct frame {
	struct ether_header ethernet;
	union {
		struct {
			struct iphdr ip;
			struct udphdr udp;
		} v4;
		struct {
			struct ip6_hdr ip;
			struct udphdr udp;
		} v6;
	};
} __attribute__((packed));

static struct frame udp_frame(bool ipv6)
{
	struct frame frame = { .ethernet.ether_type = htons(ipv6 ? ETH_P_IPV6 : ETH_P_IP) };
	struct udphdr udp = { .source = htons(40000), .dest = htons(9), .len = htons(sizeof(udp)) };

	if (ipv6) {
		frame.v6.ip = (struct ip6_hdr){ .ip6_flow = htonl(6 << 28),
						.ip6_plen = udp.len,
						.ip6_nxt = IPPROTO_UDP,
						.ip6_hlim = 64,
						.ip6_dst.s6_addr = { 0xfd, [15] = 1 } };
		frame.v6.udp = udp;
	} else {
		frame.v4.ip = (struct iphdr){ .version = 4,
					      .ihl = 5,
					      .tot_len = htons(sizeof(frame.v4)),
					      .ttl = 64,
					      .protocol = IPPROTO_UDP,
					      .daddr = htonl(0x0a000001) };
		frame.v4.udp = udp;
	}
	return frame;
}

/* Returns the mean time of the @timed packets that follow the @warm ones. */
static double send_packets(struct driver_bpf *driver, struct contestant *to, __u32 warm,
			   __u32 timed)
{
	struct frame frame = udp_frame(driver->rodata->ipv6);
	LIBBPF_OPTS(bpf_test_run_opts, options, .data_in = &frame, .data_size_in = sizeof(frame),
		    .repeat = warm + timed);
	struct driver_bpf__bss *run = driver->bss;

	must(bpf_map_update_elem(bpf_map__fd(driver->maps.contestant), &(__u32){ 0 }, &to->fd, 0),
	     "tail-call a contestant");
	run->packets_left = warm + timed;
	run->timed_packets = timed;
	run->dropped = run->passed = 0;
	must(bpf_prog_test_run_opts(bpf_program__fd(driver->progs.drive), &options), "send");
	to->sent += warm + timed;
	to->dropped += run->dropped;
	to->passed += run->passed;
	return (double)(run->end_ns - run->start_ns) / timed;
}

static int compare_times(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void report(const struct contestant *contestant, double ns)
{
	printf("%.3f %llu %llu %llu\n", ns, contestant->sent, contestant->dropped,
	       contestant->passed);
}

static void race(struct driver_bpf *driver, struct contestant *field, int count)
{
	__u32 packets[count];

	for (int i = 0; i < count; i++) {
		double ns = send_packets(driver, &field[i], PILOT_PACKETS, PILOT_PACKETS);

		packets[i] = MIN(ROUND_PACKETS, ROUND_NS / ns);
	}
	/* The others have emptied the caches, so a contestant is warmed again in every round. */
	for (int round = 0; round < ROUNDS; round++)
		for (int i = 0; i < count; i++)
			field[i].ns[round] =
				send_packets(driver, &field[i], packets[i], packets[i]);
	for (int i = 0; i < count; i++) {
		qsort(field[i].ns, ROUNDS, sizeof(double), compare_times);
		report(&field[i], field[i].ns[ROUNDS / 2]);
	}
}

static struct driver_bpf *load_driver(bool ipv6, const char *sources_path)
{
	struct driver_bpf *driver = driver_bpf__open();
	size_t words;
	const __u32 *sources = map_records(sources_path, sizeof(*sources), &words);

	if (!driver)
		err(1, "cannot open the driver");
	if (words * sizeof(*sources) > sizeof(driver->bss->sources))
		errx(1, "%s: too many sources", sources_path);
	driver->rodata->ipv6 = ipv6;
	driver->rodata->source_words = words;
	must(driver_bpf__load(driver), "load the driver");
	memcpy(driver->bss->sources, sources, words * sizeof(*sources));
	return driver;
}

static void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot keep to one CPU");
}

int main(int argc, char **argv)
{
	struct driver_bpf *driver;
	struct contestant *field;
	int count = argc - 3;
	__u32 sources;

	if (argc < 5)
		errx(2, "usage: driver time|count 4|6 SOURCES PIN...");
	stay_on_this_cpu();
	driver = load_driver(!strcmp(argv[2], "6"), argv[3]);
	sources = driver->rodata->source_words / (driver->rodata->ipv6 ? 4 : 1);
	field = must_allocate(count, sizeof(*field));
	field[0].fd = bpf_program__fd(driver->progs.empty);
	for (int i = 1; i < count; i++)
		field[i].fd = must(bpf_obj_get(argv[3 + i]), "open a pinned program");

	if (!strcmp(argv[1], "time"))
		race(driver, field, count);
	else
		for (int i = 0; i < count; i++)
			report(&field[i], send_packets(driver, &field[i], 0, sources));
	free(field);
	driver_bpf__destroy(driver);
	return 0;
}
