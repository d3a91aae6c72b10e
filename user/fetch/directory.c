// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "fetch/directory.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

bool is_directory(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool is_clutter(const char *name)
{
	static const char *const patterns[] = {
		".*",	     "*~",	"#*#",	      "*.bak",	      "*.old",	  "*.orig",
		"*.rej",     "*.save",	"*.sw?",      "*.tmp",	      "*.dpkg-*", "*.rpmnew",
		"*.rpmsave", "readme*", "licen[cs]e", "licen[cs]e.*",
	};

	name = basename(name);
	for (size_t at = 0; at < ARRAY_SIZE(patterns); at++)
		if (!fnmatch(patterns[at], name, FNM_CASEFOLD))
			return true;
	/* LICENSE-MIT is one, and license-servers.txt is a list. */
	return !fnmatch("LICEN[CS]E[-_S]*", name, 0);
}

/* A broken link is a list that is missing; a pipe or a device would hang the command. */
static bool is_list_file(const char *path)
{
	struct stat status;

	return !is_clutter(path) && (stat(path, &status) || S_ISREG(status.st_mode));
}

bool directory_find_lists(const char *directory, struct array *paths, struct failure *failure)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, alphasort);

	if (count < 0)
		return failed(failure, "cannot list it: %s", strerror(errno));
	for (int at = 0; at < count; at++) {
		char *path = format_string("%s%s", directory, entries[at]->d_name);

		if (is_list_file(path))
			*array_push(paths, char *) = path;
		else
			free(path);
		free(entries[at]);
	}
	free(entries);
	return true;
}

void paths_free(struct array *paths)
{
	array_for_each(path, paths, char *)
		free(*path);
	array_free(paths);
}
