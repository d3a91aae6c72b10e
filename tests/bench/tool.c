// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "tool.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int must(int result, const char *action)
{
	if (result < 0)
		errx(1, "cannot %s: %s", action, strerror(-result));
	return result;
}

void *must_allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		err(1, "cannot allocate %zu items", count);
	return memory;
}

const void *map_records(const char *path, size_t record_size, size_t *count)
{
	int fd = open(path, O_RDONLY);
	struct stat status;
	void *records;

	if (fd < 0 || fstat(fd, &status))
		err(1, "cannot open %s", path);
	records = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (records == MAP_FAILED)
		err(1, "cannot read %s", path);
	close(fd);
	*count = status.st_size / record_size;
	return records;
}

static int compare_values(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_values);
	return values[count / 2];
}
