// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Sends UDP from prepared IPv4 sources over the sandbox's veth, whose far end handles each packet
 * within the call. The destinations take turns; it prints the median time a packet for each.
 */
#include <arpa/inet.h>
#include <err.h>
#include <net/if.h>
#include <netinet/if_ether.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <netpacket/packet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tool.h"

#define BATCH 256
#define BATCHES_A_ROUND 400
#define ROUNDS 5

struct datagram {
	struct iphdr ip;
	struct udphdr udp;
};

struct sender {
	int fd;
	const uint32_t *sources;
	size_t count, next;
	struct sockaddr_ll link;
};

static struct datagram make_datagram(uint32_t source, uint32_t destination)
{
	struct datagram datagram = {
		{ .version = 4,
		  .ihl = 5,
		  .tot_len = htons(sizeof(datagram)),
		  .ttl = 1,
		  .protocol = IPPROTO_UDP,
		  .saddr = source,
		  .daddr = destination },
		{ .source = htons(40000), .dest = htons(9), .len = htons(sizeof(struct udphdr)) },
	};
	uint32_t sum = 0;

	for (size_t at = 0; at < sizeof(datagram.ip) / 2; at++)
		sum += ((const uint16_t *)&datagram.ip)[at];
	sum = (sum & 0xffff) + (sum >> 16);
	datagram.ip.check = ~(sum + (sum >> 16));
	return datagram;
}

static double time_round(struct sender *sender, uint32_t destination)
{
	struct datagram datagrams[BATCH];
	struct mmsghdr messages[BATCH];
	struct iovec vectors[BATCH];
	struct timespec start, end;

	for (int at = 0; at < BATCH; at++) {
		vectors[at] = (struct iovec){ &datagrams[at], sizeof(*datagrams) };
		messages[at].msg_hdr = (struct msghdr){ &sender->link, sizeof(sender->link),
							&vectors[at], .msg_iovlen = 1 };
	}
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int batch = 0; batch < BATCHES_A_ROUND; batch++) {
		for (int at = 0; at < BATCH; at++)
			datagrams[at] = make_datagram(
				sender->sources[sender->next++ % sender->count], destination);
		if (sendmmsg(sender->fd, messages, BATCH, 0) != BATCH)
			err(1, "cannot send");
	}
	clock_gettime(CLOCK_MONOTONIC, &end);
	return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
	       (BATCH * BATCHES_A_ROUND);
}

int main(int argc, char **argv)
{
	struct sender sender = { .fd = socket(AF_PACKET, SOCK_DGRAM, 0) };

	if (argc < 4 || sender.fd < 0)
		errx(2, "usage, as root: sender INTERFACE SOURCES DESTINATION...");
	sender.link = (struct sockaddr_ll){ AF_PACKET, htons(ETH_P_IP),
					    (int)if_nametoindex(argv[1]), .sll_halen = ETH_ALEN };
	memset(sender.link.sll_addr, 0xff, ETH_ALEN);
	sender.sources = map_records(argv[2], sizeof(*sender.sources), &sender.count);

	double ns[argc][1 + ROUNDS];

	for (int round = 0; round <= ROUNDS; round++)
		for (int at = 3; at < argc; at++)
			ns[at][round] = time_round(&sender, inet_addr(argv[at]));
	for (int at = 3; at < argc; at++)
		printf("%.1f %d\n", median(ns[at] + 1, ROUNDS),
		       (1 + ROUNDS) * BATCH * BATCHES_A_ROUND);
	return 0;
}
