/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The values of --mode. */
#pragma once

/* Where incoming packets meet the address lists. The numbers are saved. */
enum mode {
	MODE_AUTO,
	MODE_NATIVE,
	MODE_GENERIC,
	MODE_TC,
	MODE_COUNT,
};

const char *mode_name(enum mode mode);
