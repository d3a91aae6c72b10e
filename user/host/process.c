// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "host/process.h"

#include "base/memory.h"
#include "base/text.h"

char *process_field(long pid, const char *file, int separator, const char *prefix)
{
	__cleanup_free char *path = pid == OWN_PID ? format_string("/proc/self/%s", file) :
						     format_string("/proc/%ld/%s", pid, file);
	__cleanup_file FILE *stream = fopen(path, "re");
	__cleanup_free char *record = NULL;
	size_t size = 0;

	while (stream && getdelim(&record, &size, separator, stream) > 0)
		if (starts_with(record, prefix))
			return copy_string(record + strlen(prefix));
	return NULL;
}
