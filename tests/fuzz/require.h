/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#pragma once

/* Unlike assert(), it survives NDEBUG, and is heard while the product's messages are muted. */
#define require(condition) ((condition) ? (void)0 : broken(__FILE__ ": " #condition))
void broken(const char *promise) __attribute__((noreturn));
