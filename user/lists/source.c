// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lists/source.h"

#include <sys/stat.h>

#include "base/log.h"

static bool is_stdin(const char *path)
{
	return is_one_of(path, strlen(path), " - /dev/stdin /dev/fd/0 /proc/self/fd/0 ");
}

static bool is_stream(const char *path)
{
	struct stat status;

	return is_stdin(path) || starts_with(path, "/dev/fd/") ||
	       starts_with(path, "/proc/self/fd/") ||
	       (!stat(path, &status) && S_ISFIFO(status.st_mode));
}

/* get_current_dir_name() keeps the symlinks that the shell followed to get there. */
static char *absolute(const char *path)
{
	__cleanup_free char *directory = NULL;

	if (*path == '/' || !strcmp(path, "-") || is_url(path))
		return copy_string(path);
	directory = get_current_dir_name();
	if (!directory)
		return NULL;
	while (starts_with(path, "./"))
		path += 2;
	return format_string("%s/%s", directory[1] ? directory : "", path);
}

int sources_add(struct array *sources, enum action action, bool is_snapshot, const char *argument)
{
	struct source source = { .action = action, .is_snapshot = is_snapshot, .is_fresh = true };
	__cleanup_free char *location = NULL;

	if (!*argument)
		return fail(-EINVAL, "a list's name is empty; is a shell variable unset?");
	if (!is_url(argument) && *argument != '/' && strstr(argument, "://"))
		return fail(
			-EPROTO,
			"%.*s:// is not supported; a list's URL starts with http:// or https://",
			(int)strcspn(argument, ":"), argument);
	location = absolute(argument);
	if (!location)
		return fail_errno("cannot find the current directory");
	if (!memccpy(source.location, location, '\0', sizeof(source.location)))
		return fail(-ENAMETOOLONG, "a list's name is longer than %d bytes", PATH_MAX);
	source.is_stream = is_stream(location);
	array_for_each(other, sources, const struct source)
		if (source.is_stream && (!strcmp(other->location, location) ||
					 (is_stdin(location) && is_stdin(other->location))))
			return fail(-EINVAL, "%s can be read only once; name it once", argument);
	*array_push(sources, struct source) = source;
	return 0;
}

void sources_keep_other_kinds(struct array *sources, const struct array *remembered)
{
	array_for_each(old, remembered, const struct source) {
		bool replaced = false;

		array_for_each(named, sources, const struct source)
			replaced |= named->is_fresh && named->action == old->action &&
				    named->is_snapshot == old->is_snapshot;
		if (!replaced)
			*array_push(sources, struct source) = *old;
	}
}

bool sources_are_sound(const struct array *sources)
{
	if (sources->bytes % sizeof(struct source))
		return false;
	array_for_each(source, sources, const struct source)
		if (source->action >= ACTION_PASS || source->location[PATH_MAX - 1])
			return false;
	return true;
}

static bool is_mistaken_for(const struct source *one, const struct source *other, const char *name)
{
	__cleanup_free char *other_name = location_public_name(other->location);

	return one->action == other->action && !strcmp(name, other_name) &&
	       strcmp(one->location, other->location) != 0;
}

int sources_check_distinct(const struct array *sources)
{
	array_for_each(source, sources, const struct source) {
		__cleanup_free char *name = location_public_name(source->location);

		for (const struct source *other = sources->data; other < source; other++)
			if (is_url(name) && is_mistaken_for(source, other, name))
				return fail(
					-EINVAL,
					"%s is named twice with different credentials; add ?2 to one URL to tell them apart",
					name);
	}
	return 0;
}
