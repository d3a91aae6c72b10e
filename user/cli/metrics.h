/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#pragma once

#include "cli/arguments.h"

enum exit_status print_metrics(const struct arguments *arguments);
