/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the filter needs to know about a network interface. */
#pragma once

#include "base/memory.h"

struct interface {
	unsigned int index;
	bool raw_ip; /* its frames have no Ethernet header */
	bool loopback;
};

bool is_interface_name(const char *name);

/* 0 if there is no such interface, and negative if the kernel would not say. */
int interface_index(const char *name);
int interface_find(const char *name, struct interface *interface);

/* A bridge's ports, separated by commas and to be freed; NULL if it is no bridge or has none. */
char *interface_bridge_ports(const char *name);
