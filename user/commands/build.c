// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>

#include "base/log.h"
#include "cli/judging.h"
#include "cli/report.h"
#include "commands/commands.h"

/* The same lists give the same bytes, whenever and however they were fetched. */
static void strip_history(struct snapshot *snapshot)
{
	array_for_each(list, &snapshot->lists, struct list) {
		list->info.updated = 0;
		array_free(&list->parts[PART_ETAG]);
		array_free(&list->parts[PART_MODIFIED]);
	}
}

static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(path, &status) ? 0666 & ~mask : status.st_mode & 0777;
}

/* A web server that is sending the file meanwhile sends the old one or the new one, whole. */
static int replace_file(const struct snapshot *snapshot, const char *path)
{
	__cleanup_free char *resolved = realpath(path, NULL);
	const char *target = resolved ?: path;
	__cleanup_free char *temporary = format_string("%s.XXXXXX.tmp", target);
	__cleanup_fd int fd = mkostemps(temporary, strlen(".tmp"), O_CLOEXEC);
	int error;

	if (fd < 0)
		return fail_errno("cannot write %s", path);
	error = snapshot_write(snapshot, fd, path);
	if (!error && (fchmod(fd, mode_for(target)) || rename(temporary, target)))
		error = fail_errno("cannot write %s", path);
	if (error)
		unlink(temporary);
	return error;
}

/* Refuses to overwrite what is not a snapshot, since that is most likely one of the lists. */
static int open_existing(struct snapshot *previous, const struct arguments *arguments)
{
	struct stat status;
	int error;

	if (stat(arguments->output, &status))
		return 0;
	if (!S_ISREG(status.st_mode))
		return fail(-EINVAL, "%s is not a regular file; -o takes a file's name",
			    arguments->output);
	error = status.st_size ? snapshot_open(previous, arguments->output, CHECK_ALL) : 0;
	if (error != -EBADMSG)
		return error;
	return arguments->force ?
		       0 :
		       fail(error, "%s is left as it is; --force overwrites it", arguments->output);
}

enum exit_status command_build(const struct arguments *arguments)
{
	__cleanup_snapshot struct snapshot previous = {}, snapshot = {};
	struct gathering gathering = { &snapshot, &previous, arguments->force,
				       .blame = blame_own_filter };

	if (!arguments->sources.bytes || !arguments->output)
		return fail(
			EXIT_USAGE,
			"build needs lists and an output, as in `bloomxdp build blocklist.txt -o fleet.snapshot`");
	if (open_existing(&previous, arguments) || lists_gather(&gathering, &arguments->sources))
		return EXIT_FAILED;
	if (gathering.failures && snapshot_same_entries(&snapshot, &previous))
		return fail(EXIT_FAILED, "%s is unchanged", arguments->output);
	strip_history(&snapshot);
	if (replace_file(&snapshot, arguments->output))
		return EXIT_FAILED;
	say("%s: %s", arguments->output, report_totals(&snapshot).text);
	report_cautions(&snapshot);
	return gathering.failures ? EXIT_IN_PART : EXIT_DONE;
}
