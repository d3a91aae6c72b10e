/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One BPF_PROG_TEST_RUN, as a driver program and its loader both see it. */
#pragma once

/* The kernel reports whole nanoseconds a packet, which is too coarse, so a round times itself. */
struct round {
	__u64 packets_left, timed_packets;
	__u64 start_ns, end_ns;
	__u64 dropped, passed;
};
