// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "fetch/input.h"

#include <fcntl.h>

void failure_set(struct failure *failure, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!*failure->cause)
		vsnprintf(failure->cause, sizeof(failure->cause), format, args);
	va_end(args);
}

bool input_damaged(struct input *input, const char *detail)
{
	return failed(input->failure, "cannot unpack it, so it is cut off or damaged: %s", detail);
}

static ssize_t read_file(struct input *input, const void **block)
{
	struct file_input *file = (struct file_input *)input;
	ssize_t bytes = read(file->fd, file->block, sizeof(file->block));

	if (bytes < 0)
		failure_set(input->failure, "cannot read it: %s", strerror(errno));
	*block = file->block;
	return bytes;
}

struct file_input *file_input_open(const char *path, struct failure *failure)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	struct file_input *file;

	if (fd < 0) {
		failure_set(failure, "cannot open it: %s; check the path and its permissions",
			    strerror(errno));
		return NULL;
	}
	file = must(malloc(sizeof(*file)));
	file->input = (struct input){ read_file, failure };
	file->fd = fd;
	return file;
}

void file_input_close(struct file_input **file)
{
	if (*file)
		close((*file)->fd);
	free(*file);
}
