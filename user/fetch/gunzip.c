// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "fetch/gunzip.h"

#define GZIP_FIRST_BYTE 0x1f
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

static ssize_t damaged(struct gunzip *gunzip, const char *detail)
{
	input_damaged(&gunzip->input, detail);
	return -1;
}

/* Members may follow one another, and tape padding may follow them. */
static ssize_t inflate_some(struct gunzip *gunzip)
{
	z_stream *stream = &gunzip->stream;
	int status;

	if (gunzip->stage != GUNZIP_IN_MEMBER && !*stream->next_in) {
		stream->next_in++;
		stream->avail_in--;
		return 0;
	}
	stream->next_out = (Bytef *)gunzip->block;
	stream->avail_out = sizeof(gunzip->block);
	status = inflate(stream, Z_NO_FLUSH);
	if (status != Z_OK && status != Z_STREAM_END)
		return damaged(gunzip, stream->msg ?: zError(status));
	gunzip->stage = status == Z_OK ? GUNZIP_IN_MEMBER : GUNZIP_AFTER_MEMBER;
	if (status == Z_STREAM_END)
		inflateReset(stream);
	return (ssize_t)sizeof(gunzip->block) - stream->avail_out;
}

static ssize_t gunzip_read(struct input *input, const void **block)
{
	struct gunzip *gunzip = (struct gunzip *)input;
	ssize_t bytes = 0;

	while (!bytes) {
		if (!gunzip->stream.avail_in) {
			/* A terminal would wait for a second end of file. */
			bytes = gunzip->at_end ? 0 : gunzip->packed->read(gunzip->packed, block);
			gunzip->at_end = !bytes;
			if (!bytes && gunzip->stage == GUNZIP_IN_MEMBER)
				return damaged(gunzip, "the gzip stream has no end");
			if (bytes > 0 && gunzip->stage == GUNZIP_AT_START &&
			    *(const uint8_t *)*block != GZIP_FIRST_BYTE)
				gunzip->stage = GUNZIP_OFF;
			if (bytes <= 0 || gunzip->stage == GUNZIP_OFF)
				return bytes;
			gunzip->stream.next_in = *block;
			gunzip->stream.avail_in = bytes;
		}
		bytes = inflate_some(gunzip);
	}
	*block = gunzip->block;
	return bytes;
}

struct gunzip *gunzip_open(struct input *packed)
{
	struct gunzip *gunzip = zalloc(sizeof(*gunzip));

	gunzip->input = (struct input){ gunzip_read, packed->failure };
	gunzip->packed = packed;
	return must(inflateInit2(&gunzip->stream, GZIP_WINDOW_BITS) == Z_OK ? gunzip : NULL);
}

void gunzip_close(struct gunzip **gunzip)
{
	inflateEnd(&(*gunzip)->stream);
	free(*gunzip);
}
