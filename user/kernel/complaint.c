// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/complaint.h"

#include <bpf/libbpf.h>

#include "base/memory.h"
#include "base/text.h"

#define COMPLAINT_PREFIX "libbpf: Kernel error message: "

static char complaint[256];

/* libbpf gives the kernel's explanations out only as log lines. */
static int __printf(2, 0)
	print_libbpf(enum libbpf_print_level level, const char *format, va_list args)
{
	__cleanup_free char *line = level <= LIBBPF_INFO ? vformat_string(format, args) : NULL;

	if (line && starts_with(line, COMPLAINT_PREFIX))
		snprintf(complaint, sizeof(complaint), "%.*s",
			 (int)(strcspn(line, "\n") - strlen(COMPLAINT_PREFIX)),
			 line + strlen(COMPLAINT_PREFIX));
	else if (line && getenv("BLOOMXDP_DEBUG"))
		fputs(line, stderr);
	return 0;
}

static void __attribute__((constructor)) capture_libbpf_log(void)
{
	libbpf_set_print(print_libbpf);
}

const char *kernel_complaint(void)
{
	static char taken[sizeof(complaint)];

	memcpy(taken, complaint, sizeof(taken));
	*complaint = '\0';
	return taken;
}
