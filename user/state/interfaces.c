// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "state/interfaces.h"

#include <dirent.h>

#include "base/text.h"
#include "kernel/bpffs.h"
#include "kernel/interface.h"
#include "kernel/pins.h"
#include "state/folder.h"

static void add_names_in(struct array *names, const char *directory, const char *suffix)
{
	DIR *stream = opendir(directory);

	for (struct dirent *entry; stream && (entry = readdir(stream));) {
		struct interface_name name = {};
		size_t length = strlen(entry->d_name) - strlen(suffix);

		if (!ends_with(entry->d_name, suffix) || length >= sizeof(name.text))
			continue;
		memcpy(name.text, entry->d_name, length);
		pins_unescape_name(name.text);
		if (is_interface_name(name.text))
			*array_push(names, struct interface_name) = name;
	}
	if (stream)
		closedir(stream);
}

static int compare_names(const void *one, const void *other)
{
	return strverscmp(one, other);
}

struct array state_interfaces(void)
{
	struct array names = {}, unique = {};

	add_names_in(&names, bpffs_root(), "");
	add_names_in(&names, state_root(), SAVED);
	if (names.bytes)
		qsort(names.data, array_count(&names, struct interface_name),
		      sizeof(struct interface_name), compare_names);
	array_for_each(name, &names, const struct interface_name)
		if (name == names.data || strcmp(name->text, name[-1].text) != 0)
			*array_push(&unique, struct interface_name) = *name;
	array_free(&names);
	return unique;
}
