// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/mode.h"

const char *mode_name(enum mode mode)
{
	static const char *const names[MODE_COUNT] = {
		[MODE_AUTO] = "auto",
		[MODE_NATIVE] = "native",
		[MODE_GENERIC] = "generic",
		[MODE_TC] = "tc",
	};

	return names[mode];
}
