// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "scan/capture.h"

#include <net/ethernet.h>
#include <pcap/pcap.h>

#include "base/log.h"
#include "base/memory.h"
#include "scan/recut.h"

#define NO_TYPE (-1)

static const struct link {
	int type;
	int header_bytes;
	int ethertype_at; /* NO_TYPE where the IP version has to tell */
} links[] = {
	{ DLT_EN10MB, ETH_HLEN, 12 }, { DLT_LINUX_SLL, 16, 14 }, { DLT_LINUX_SLL2, 20, 0 },
	{ DLT_RAW, 0, NO_TYPE },      { DLT_IPV4, 0, NO_TYPE },	 { DLT_IPV6, 0, NO_TYPE },
	{ DLT_NULL, 4, NO_TYPE },     { DLT_LOOP, 4, NO_TYPE },
};

static void close_capture(pcap_t **capture)
{
	if (*capture)
		pcap_close(*capture);
}

static void make_frame(struct array *frame, const struct link *link, const uint8_t *data,
		       size_t length)
{
	uint8_t header[ETH_HLEN] = {};
	uint16_t type = htons(data[link->header_bytes] >> 4 == 6 ? ETHERTYPE_IPV6 : ETHERTYPE_IP);

	memcpy(header + ETH_HLEN - sizeof(type),
	       link->ethertype_at == NO_TYPE ? (const void *)&type : data + link->ethertype_at,
	       sizeof(type));
	frame->bytes = 0;
	array_append(frame, header, sizeof(header));
	array_append(frame, data + link->header_bytes, length - link->header_bytes);
}

static const struct link *find_link(pcap_t *capture)
{
	for (size_t at = 0; at < ARRAY_SIZE(links); at++)
		if (links[at].type == pcap_datalink(capture))
			return &links[at];
	return NULL;
}

int capture_read(const char *path, frame_fn visit, void *context)
{
	char problem[PCAP_ERRBUF_SIZE];
	__cleanup(close_capture) pcap_t *capture = pcap_open_offline(path, problem);
	const struct link *link = capture ? find_link(capture) : NULL;
	__cleanup_array struct array frame = {};
	struct pcap_pkthdr *header;
	const uint8_t *data;
	uint64_t number = 0;
	int status, error = 0;

	if (!capture)
		return fail(-EINVAL, "cannot read %s as a capture: %s", path, problem);
	if (!link)
		return fail(
			-EINVAL,
			"%s holds %s; scan reads Ethernet, raw IP, Linux cooked and BSD loopback captures",
			path, pcap_datalink_val_to_description_or_dlt(pcap_datalink(capture)));
	while (!error && (status = pcap_next_ex(capture, &header, &data)) == 1) {
		number++;
		if (header->caplen <= (size_t)link->header_bytes)
			continue;
		make_frame(&frame, link, data, header->caplen);
		error = recut(frame.data, frame.bytes, number, visit, context);
	}
	if (!error && status == PCAP_ERROR)
		return fail(number ? 1 : -EINVAL, "%s: stopped after frame %lu: %s", path, number,
			    pcap_geterr(capture));
	return error;
}
