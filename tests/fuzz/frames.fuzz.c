// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Any frames through the TC programs, which must afterwards judge plain queries as before.
 * An input is a byte of options, and then frames that each follow a struct heading.
 */
#include <arpa/inet.h>
#include <net/ethernet.h>

#include "frames/machine.h"
#include "harness.h"
#include "lists/reader.h"

enum option {
	RAW_IP = 1,
	OUTBOUND = 2,
	ALLOW_REPLIES = 4,
	SILENT = 8,
	SCANNING = 16,
	WATCHED = 32
};

struct heading {
	uint16_t length;
	uint8_t way;	      /* a bit for outgoing, and one for forwarded */
	uint8_t first_buffer; /* 0 for the whole frame */
	uint16_t gso_size;
};

struct text_input {
	struct input input;
	const char *text;
};

static ssize_t read_text(struct input *input, const void **block)
{
	const char **text = &((struct text_input *)input)->text;
	size_t bytes = strlen(*text);

	*block = *text;
	*text += bytes;
	return (ssize_t)bytes;
}

static void add_list(struct snapshot *snapshot, enum action action, const char *text)
{
	struct failure failure = {};
	struct text_input input = { { read_text, &failure }, text };
	__cleanup_array struct array tallies = {};
	struct list list = { .info.action = action };

	list_set_text(&list, PART_NAME, "fuzz");
	require(list_read(&list, &input.input, &tallies) && !snapshot_add(snapshot, &list));
}

static const struct image *the_image(void)
{
	static struct snapshot snapshot;
	static struct compiled compiled;
	static struct array holes;

	if (compiled.builder.image)
		return compiled.builder.image;
	add_list(&snapshot, ACTION_DROP,
		 "198.51.100.9\n192.0.2.0/25\n2001:db8:9::9\n2001:db8:8::/48\n2001:db8:7::/100\n"
		 "listed.test\nhttp://paths.test/a/b?c\nhttp://paths.test/d/\n");
	add_list(&snapshot, ACTION_ALLOW, "192.0.2.7\nok.listed.test\n");
	add_list(&snapshot, ACTION_FLAG, "198.51.100.10\nflagged.test\n");
	holes = holes_make(&(struct array){}, false);
	require(!image_compile(&compiled, &snapshot, &holes, 0));
	return compiled.builder.image;
}

static struct settings settings_for(uint8_t options)
{
	/* A network with no mask makes every source near, and so fit for an answer. */
	return (struct settings){ .mark = 1,
				  .has_names = true,
				  .near_count = 1,
				  .knows_contacts = true,
				  .raw_ip = !!(options & RAW_IP),
				  .outbound = !!(options & OUTBOUND),
				  .allow_replies =
					  (options & (OUTBOUND | ALLOW_REPLIES)) == ALLOW_REPLIES,
				  .silent = !!(options & SILENT),
				  .scanning = !!(options & SCANNING) };
}

/* An incoming DNS query for LABEL.test, where the label has six letters. */
static enum fate ask(const struct settings *settings, const char *source, const char *label)
{
	enum {
		SOURCE_AT = 26,
		LABEL_AT = 55,
		LABEL_BYTES = 6
	};
	uint8_t frame[] = "\2\0\0\0\0\1\2\0\0\0\0\2\x08\0"
			  "\x45\0\0\x39\0\0\0\0\x40\x11\0\0....\x0a\x63\x62\x61"
			  "\x9c\x41\0\x35\0\x25\0\0"
			  "\0\1\1\0\0\1\0\0\0\0\0\0\6......\4test\0\0\1\0\1";
	size_t skipped = settings->raw_ip ? ETH_HLEN : 0;

	require(inet_pton(AF_INET, source, frame + SOURCE_AT) == 1);
	memcpy(frame + LABEL_AT, label, LABEL_BYTES);
	return machine_run(&(struct arrival){ .bytes = frame + skipped,
					      .length = sizeof(frame) - 1 - skipped });
}

static void check_unharmed(const struct settings *settings)
{
	enum fate blocked = settings->silent ? FATE_DROPPED : FATE_ANSWERED;

	require(ask(settings, "10.0.0.1", "listed") ==
		(settings->scanning ? FATE_PASSED : blocked));
	require(ask(settings, "10.0.0.1", "benign") == FATE_PASSED);
	/* The input may have opened this very flow. */
	require(settings->allow_replies || ask(settings, "198.51.100.9", "benign") == FATE_DROPPED);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	struct settings settings;
	struct heading heading;

	if (!bytes)
		return 0;
	settings = settings_for(*data);
	machine_start(the_image(), &settings, *data & WATCHED);
	for (size_t at = 1; at + sizeof(heading) < bytes; at += heading.length) {
		memcpy(&heading, data + at, sizeof(heading));
		at += sizeof(heading);
		machine_run(&(struct arrival){ data + at, MIN(heading.length, bytes - at),
					       heading.first_buffer ?: UINT16_MAX, heading.gso_size,
					       heading.way & 1, heading.way & 2 });
	}
	check_unharmed(&settings);
	return 0;
}
