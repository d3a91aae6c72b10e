// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "fetch/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/text.h"
#include "fetch/directory.h"
#include "fetch/gunzip.h"

static la_ssize_t on_read(__maybe_unused struct archive *archive, void *context, const void **block)
{
	struct input *input = context;

	return input->read(input, block);
}

static struct archive *new_archive_reader(void)
{
	struct archive *archive = must(archive_read_new());

	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_format_zip_streamable(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_empty(archive);
	archive_read_support_format_raw(archive);
	return archive;
}

static void close_archive(struct archive **archive)
{
	archive_read_free(*archive);
}

static bool damaged(struct archive *archive, struct input *input)
{
	return input_damaged(input, archive_error_string(archive) ?: "no detail");
}

static bool within_limit(uint64_t *total, size_t bytes, struct failure *failure)
{
	*total += bytes;
	return *total <= MAX_LIST_BYTES || failed(failure, "it is larger than 4 GiB unpacked");
}

static bool unpack_member(struct archive *archive, struct input *input, uint64_t *total,
			  block_fn consume, void *context)
{
	const void *block;
	la_int64_t offset;
	size_t bytes;
	int status;

	while ((status = archive_read_data_block(archive, &block, &bytes, &offset)) == ARCHIVE_OK) {
		if (!within_limit(total, bytes, input->failure))
			return false;
		if (bytes && consume && !consume(context, block, bytes))
			return false;
	}
	if (status != ARCHIVE_EOF)
		return damaged(archive, input);
	return !consume || consume(context, "", 0);
}

/* libarchive stops at tar's end marker, which comes before gzip's checksum. */
static bool read_to_end(struct input *input, uint64_t total)
{
	const void *block;
	ssize_t bytes;

	while ((bytes = input->read(input, &block)) > 0)
		if (!within_limit(&total, bytes, input->failure))
			return false;
	return !bytes;
}

static bool is_wanted(struct archive *archive, struct archive_entry *entry)
{
	const char *path = archive_entry_pathname(entry) ?: "";

	if (archive_format(archive) == ARCHIVE_FORMAT_RAW)
		return true;
	/* An archive of a repository has .git or .github in it. */
	return archive_entry_filetype(entry) == AE_IFREG && !is_clutter(path) &&
	       !starts_with(path, ".git") && !strstr(path, "/.git");
}

bool unpack(struct input *input, block_fn consume, void *context)
{
	/* A server may add its own layer to a file that is packed already. */
	__cleanup(gunzip_close) struct gunzip *outer = gunzip_open(input);
	__cleanup(gunzip_close) struct gunzip *gunzip = gunzip_open(&outer->input);
	__cleanup(close_archive) struct archive *archive = new_archive_reader();
	struct archive_entry *entry;
	uint64_t total = 0;
	bool has_list = false;
	int status;

	if (archive_read_open(archive, &gunzip->input, NULL, on_read, NULL))
		return damaged(archive, input);
	/* A warning is about a member's name, which does not matter here. */
	while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
	       status == ARCHIVE_WARN) {
		bool wanted = is_wanted(archive, entry);

		has_list |= wanted;
		if (!unpack_member(archive, input, &total, wanted ? consume : NULL, context))
			return false;
	}
	if (status != ARCHIVE_EOF)
		return damaged(archive, input);
	/* tar takes a run of zero bytes, such as a crash leaves, for an empty archive. */
	if (!total && (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR)
		return failed(input->failure, "it is binary, not a list");
	if (total && !has_list)
		return failed(input->failure,
			      "it holds only files that are left out, such as README and backups");
	return read_to_end(&gunzip->input, total) && !*input->failure->cause;
}
