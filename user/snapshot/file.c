// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "snapshot/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/log.h"
#include "snapshot/rules.h"

#define FORMAT_VERSION 1
#define ALIGNMENT 8

struct header {
	char magic[8];
	uint32_t version;
	uint32_t sections;
	uint64_t directory_checksum;
};

/* The directory follows the header; the sections follow it in its order, each padded with zeros. */
struct section {
	uint32_t list; /* from 1; 0 for an extra */
	uint32_t part;
	uint64_t bytes;
	uint64_t checksum;
};

_Static_assert(sizeof(struct header) == 24 && sizeof(struct section) == 24, "file format");
_Static_assert(sizeof(struct host6) == 24 && sizeof(struct range) == 40, "file format");

static const char zeros[ALIGNMENT];

static size_t padding_after(size_t bytes)
{
	return -bytes % ALIGNMENT;
}

static bool is_text(enum list_part part)
{
	return part > PART_INFO && part < PART_HOSTS4;
}

static bool holds_entries(const struct section *section)
{
	return section->list && section->part >= PART_HOSTS4;
}

static bool start_list(struct snapshot *snapshot, const struct section *section, const char *data)
{
	struct list list = {};

	if (section->bytes != sizeof(list.info) || section->list > MAX_LISTS ||
	    section->list != snapshot_count(snapshot) + 1)
		return false;
	memcpy(&list.info, data, sizeof(list.info));
	*array_push(&snapshot->lists, struct list) = list;
	return list.info.action < ACTION_PASS;
}

static bool place_section(struct snapshot *snapshot, const struct section *section,
			  const char *data)
{
	struct array *home;

	if (!section->bytes || section->part >= (section->list ? PART_COUNT : EXTRA_COUNT))
		return false;
	if (!section->list)
		home = &snapshot->extras[section->part];
	else if (section->part == PART_INFO)
		return start_list(snapshot, section, data);
	else if (section->list == snapshot_count(snapshot) &&
		 (!is_text(section->part) || !data[section->bytes - 1]))
		home = &snapshot_list(snapshot, section->list - 1)->parts[section->part];
	else
		return false;
	*home = array_borrow(data, section->bytes);
	return true;
}

static const char *parse_sections(struct snapshot *snapshot, const struct array *directory,
				  const char *end, enum snapshot_checks checks)
{
	const char *data = array_end(directory);

	array_for_each(section, directory, const struct section) {
		size_t padding = padding_after(section->bytes), left = end - data;

		if (section->bytes > left || section->bytes + padding > left)
			return "it is cut off";
		if ((checks == CHECK_ALL || !holds_entries(section)) &&
		    (XXH3_64bits(data, section->bytes) != section->checksum ||
		     memcmp(data + section->bytes, zeros, padding) != 0))
			return "it is damaged: a checksum is wrong";
		if (!place_section(snapshot, section, data))
			return "it is damaged: a section is malformed";
		data += section->bytes + padding;
	}
	if (data != end)
		return "it is damaged: bytes follow its end";
	array_for_each(list, &snapshot->lists, const struct list)
		if (checks == CHECK_ALL &&
		    !(list_addresses_are_sound(list) && rules_are_sound(list)))
			return "it is damaged: its entries are malformed";
	return NULL;
}

const char *snapshot_parse(struct snapshot *snapshot, const struct array *file,
			   enum snapshot_checks checks)
{
	const struct header *header = file->data;
	struct array directory;

	if (!snapshot_has_magic(file->data, file->bytes))
		return "it is not a bloomxdp snapshot";
	if (file->bytes < sizeof(*header))
		return "it is cut off";
	if (header->version != FORMAT_VERSION)
		return "its format version is unknown here; upgrade bloomxdp";
	directory = array_borrow(header + 1, header->sections * sizeof(struct section));
	if (directory.bytes > file->bytes - sizeof(*header))
		return "it is cut off";
	if (XXH3_64bits(directory.data, directory.bytes) != header->directory_checksum)
		return "it is damaged: a checksum is wrong";
	return parse_sections(snapshot, &directory, array_end(file), checks);
}

int snapshot_open(struct snapshot *snapshot, const char *path, enum snapshot_checks checks)
{
	__cleanup_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *problem;
	struct stat status;

	if (fd < 0 && errno == ENOENT)
		return -ENOENT;
	if (fd < 0 || fstat(fd, &status))
		return fail_errno("cannot open %s", path);
	if (status.st_size) {
		void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

		if (data == MAP_FAILED)
			return fail_errno("cannot map %s", path);
		snapshot->mapping = array_borrow(data, status.st_size);
	}
	problem = snapshot_parse(snapshot, &snapshot->mapping, checks);
	if (!problem)
		return 0;
	snapshot_free(snapshot);
	return fail(-EBADMSG, "cannot use %s: %s", path, problem);
}

static void add_section(struct array *directory, struct array *bodies, uint32_t list, uint32_t part,
			struct array body)
{
	if (!body.bytes)
		return;
	*array_push(directory, struct section) =
		(struct section){ list, part, body.bytes, XXH3_64bits(body.data, body.bytes) };
	*array_push(bodies, struct array) = body;
}

static bool write_all(int fd, const char *data, size_t bytes)
{
	while (bytes) {
		ssize_t written = write(fd, data, bytes);

		if (written < 0)
			return false;
		data += written;
		bytes -= written;
	}
	return true;
}

int snapshot_write(const struct snapshot *snapshot, int fd, const char *path)
{
	__cleanup_array struct array directory = {}, bodies = {};
	struct header header = { .version = FORMAT_VERSION };
	uint32_t number = 0;
	bool written;

	for (uint32_t extra = 0; extra < EXTRA_COUNT; extra++)
		add_section(&directory, &bodies, 0, extra, snapshot->extras[extra]);
	array_for_each(list, &snapshot->lists, const struct list) {
		add_section(&directory, &bodies, ++number, PART_INFO,
			    array_borrow(&list->info, sizeof(list->info)));
		for (uint32_t part = PART_INFO + 1; part < PART_COUNT; part++)
			add_section(&directory, &bodies, number, part, list->parts[part]);
	}
	memcpy(header.magic, SNAPSHOT_MAGIC, sizeof(header.magic));
	header.sections = array_count(&directory, struct section);
	header.directory_checksum = XXH3_64bits(directory.data, directory.bytes);
	written = write_all(fd, (const char *)&header, sizeof(header)) &&
		  write_all(fd, directory.data, directory.bytes);
	array_for_each(body, &bodies, const struct array)
		written = written && write_all(fd, body->data, body->bytes) &&
			  write_all(fd, zeros, padding_after(body->bytes));
	/* EINVAL means a pipe, which has no disk to flush to. */
	if (!written || (fdatasync(fd) && errno != EINVAL))
		return fail_errno("cannot write %s", path);
	return 0;
}
