// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "fetch/lines.h"

#include <iconv.h>

#include "base/text.h"
#include "fetch/unpack.h"

#define CHUNK_BYTES (64 << 10)
/* Four for each entry allowed. Short lines would take minutes to add up to MAX_LIST_BYTES. */
#define MAX_LIST_LINES 200000000

struct splitter {
	struct line_sink *sink;
	struct failure *failure;
	struct array undecoded;
	struct array text;
	iconv_t utf16; /* NULL for UTF-8 */
	uint32_t lines;
	bool encoding_known;
	bool previewed;
	bool after_return; /* the last byte split was a CR, so an LF now belongs to it */
};

static bool decode(struct splitter *splitter, const char *block, size_t bytes)
{
	struct array *undecoded = &splitter->undecoded, *text = &splitter->text;
	size_t left, room;
	char *in, *out;

	array_append(undecoded, block, bytes);
	in = undecoded->data;
	left = undecoded->bytes;
	room = left * 2;
	array_reserve(text, room);
	out = array_end(text);
	if (iconv(splitter->utf16, &in, &left, &out, &room) == (size_t)-1 && errno != EINVAL)
		return failed(splitter->failure, "it starts as UTF-16 but is not valid UTF-16");
	text->bytes = out - (char *)text->data;
	memmove(undecoded->data, in, left);
	undecoded->bytes = left;
	return true;
}

static bool choose_encoding(struct splitter *splitter)
{
	__cleanup_array struct array start = {};
	const char *text = splitter->text.data;

	splitter->encoding_known = true;
	if (memcmp(text, "\xff\xfe", 2) != 0 && memcmp(text, "\xfe\xff", 2) != 0)
		return true;
	splitter->utf16 = iconv_open("UTF-8", "UTF-16");
	if (splitter->utf16 == (iconv_t)-1) {
		splitter->utf16 = NULL;
		return failed(splitter->failure,
			      "this system cannot read UTF-16; save it as UTF-8");
	}
	start = splitter->text;
	splitter->text = (struct array){};
	return decode(splitter, start.data, start.bytes);
}

static bool too_long(struct splitter *splitter)
{
	return failed(splitter->failure, "line %u is longer than 64 KiB", splitter->lines + 1);
}

static char *find_or_end(char *from, char *end, char wanted)
{
	return memchr(from, wanted, end - from) ?: end;
}

/* A line ends with LF, CRLF or CR. */
static bool split(struct splitter *splitter)
{
	char *line = splitter->text.data, *end = array_end(&splitter->text);
	char *next_lf = find_or_end(line, end, '\n'), *next_cr = find_or_end(line, end, '\r');

	for (char *stop; (stop = MIN(next_lf, next_cr)) != end; line = stop + 1) {
		bool is_return = stop == next_cr;

		if (stop - line > MAX_LINE_BYTES)
			return too_long(splitter);
		/* The LF of a CRLF ends no line of its own. */
		splitter->lines += is_return || stop > line || !splitter->after_return;
		splitter->after_return = is_return;
		*stop = '\0';
		if (stop > line &&
		    !splitter->sink->line(splitter->sink, line, stop - line, splitter->lines))
			return false;
		if (is_return)
			next_cr = find_or_end(stop + 1, end, '\r');
		else
			next_lf = find_or_end(stop + 1, end, '\n');
	}
	splitter->text.bytes = end - line;
	memmove(splitter->text.data, line, splitter->text.bytes);
	return splitter->text.bytes <= MAX_LINE_BYTES || too_long(splitter);
}

static bool flush(struct splitter *splitter)
{
	struct line_sink *sink = splitter->sink;

	if (!splitter->previewed && sink->preview &&
	    !sink->preview(sink, splitter->text.data, splitter->text.bytes))
		return false;
	splitter->previewed = true;
	return split(splitter);
}

static bool end_file(struct splitter *splitter)
{
	const char *end = array_end(&splitter->text);
	bool done;

	if (splitter->undecoded.bytes)
		return failed(splitter->failure, "it is cut off in the middle of a character");
	if (splitter->text.bytes && end[-1] != '\n')
		array_append(&splitter->text, "\n", 1);
	done = !splitter->text.bytes || flush(splitter);
	if (splitter->utf16)
		iconv_close(splitter->utf16);
	splitter->utf16 = NULL;
	splitter->encoding_known = splitter->previewed = false;
	return done;
}

static bool on_block(void *context, const char *block, size_t bytes)
{
	struct splitter *splitter = context;

	if (!bytes)
		return end_file(splitter);
	for (size_t step; bytes; block += step, bytes -= step) {
		step = MIN(bytes, CHUNK_BYTES);
		if (!splitter->utf16)
			array_append(&splitter->text, block, step);
		else if (!decode(splitter, block, step))
			return false;
		if (!splitter->encoding_known && splitter->text.bytes >= 2 &&
		    !choose_encoding(splitter))
			return false;
		if (splitter->text.bytes >= (splitter->sink->preview ? CHUNK_BYTES : 2) &&
		    !flush(splitter))
			return false;
	}
	return true;
}

static bool on_list_block(void *context, const char *block, size_t bytes)
{
	struct splitter *splitter = context;

	if (!on_block(splitter, block, bytes))
		return false;
	if (splitter->sink->advance)
		splitter->sink->advance(splitter->sink, splitter->lines);
	return splitter->lines <= MAX_LIST_LINES ||
	       failed(splitter->failure, "it has more than %s lines",
		      text_count(MAX_LIST_LINES).text);
}

static bool feed_as_it_is(struct input *input, block_fn consume, void *context)
{
	for (;;) {
		const void *block;
		ssize_t bytes = input->read(input, &block);

		if (bytes < 0 || !consume(context, block, bytes))
			return false;
		if (!bytes)
			return true;
	}
}

static bool read_with(bool (*feed)(struct input *, block_fn, void *), block_fn consume,
		      struct input *input, struct line_sink *sink)
{
	struct splitter splitter = { .sink = sink, .failure = input->failure };
	bool done = feed(input, consume, &splitter);

	if (splitter.utf16)
		iconv_close(splitter.utf16);
	array_free(&splitter.undecoded);
	array_free(&splitter.text);
	return done;
}

bool lines_read(struct input *input, struct line_sink *sink)
{
	return read_with(unpack, on_list_block, input, sink);
}

bool lines_read_plain(struct input *input, struct line_sink *sink)
{
	return read_with(feed_as_it_is, on_block, input, sink);
}
