/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* libbpf's log, which is silent unless BLOOMXDP_DEBUG is set. */
#pragma once

/* What the kernel last said about a netlink request that it refused, or "". */
const char *kernel_complaint(void);
