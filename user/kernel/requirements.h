/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a system must offer before a filter can run on it. */
#pragma once

/* Fails, in one line, without root, a capability that `command` needs, or a new enough kernel. */
int check_requirements(const char *command);
