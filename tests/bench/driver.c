// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Sends prepared sources to pinned XDP programs; race.h has the modes and the output. */
#include <err.h>
#include <netinet/if_ether.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>
#include <string.h>

/* The skeleton needs struct round. */
#include "race.h"

#include "driver.skel.h"
#include "tool.h"

#define VLAN_TAGS 2
#define VLAN_TAG_BYTES 4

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

/* Returns the length of the frame in `out`. */
static size_t add_tags(const struct frame *frame, int tags, __u8 *out)
{
	size_t addresses = offsetof(struct ether_header, ether_type);
	__u8 *end = mempcpy(out, frame, addresses);

	while (tags--)
		end = mempcpy(end, "\x81\x00\x00\x07", VLAN_TAG_BYTES);
	end = mempcpy(end, (const __u8 *)frame + addresses, sizeof(*frame) - addresses);
	return end - out;
}

static struct driver_bpf *load_driver(const char *shape, const char *sources_path)
{
	struct driver_bpf *driver = driver_bpf__open();
	struct bpf_program *program;
	size_t words;
	const __u32 *sources = map_records(sources_path, sizeof(*sources), &words);

	if (!driver)
		err(1, "cannot open the driver");
	if (words * sizeof(*sources) > sizeof(driver->bss->sources))
		errx(1, "%s: too many sources", sources_path);
	/* A program can only tail-call one that agrees with it on multi-buffer frames. */
	bpf_object__for_each_program(program, driver->obj)
		bpf_program__set_flags(program, strchr(shape, 'l') ? 0 : BPF_F_XDP_HAS_FRAGS);
	driver->rodata->ipv6 = *shape == '6';
	driver->rodata->vlan_tags = strchr(shape, 'v') ? VLAN_TAGS : 0;
	driver->rodata->source_words = words;
	must(driver_bpf__load(driver), "load the driver");
	memcpy(driver->bss->sources, sources, words * sizeof(*sources));
	return driver;
}

int main(int argc, char **argv)
{
	if (argc < 5)
		errx(2,
		     "usage: driver time|count 4|6[v][l] SOURCES PIN... (v: VLAN tags; l: no xdp.frags)");

	bool ipv6 = *argv[2] == '6';
	struct driver_bpf *driver = load_driver(argv[2], argv[3]);
	struct frame frame = udp_frame(ipv6);
	__u8 tagged[sizeof(frame) + VLAN_TAGS * VLAN_TAG_BYTES];
	struct track track = { .drive_fd = bpf_program__fd(driver->progs.drive),
			       .empty_fd = bpf_program__fd(driver->progs.empty),
			       .contestant_map_fd = bpf_map__fd(driver->maps.contestant),
			       .round = &driver->bss->this_round,
			       .frame = tagged,
			       .frame_bytes = add_tags(&frame, driver->rodata->vlan_tags, tagged),
			       .inputs = driver->rodata->source_words / (ipv6 ? 4 : 1) };

	race_run(&track, argv[1], argv + 4, argc - 4);
	driver_bpf__destroy(driver);
	return 0;
}
