/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#pragma once

#include "cli/arguments.h"

enum exit_status command_load(const struct arguments *arguments);
enum exit_status command_reload(const struct arguments *arguments);
enum exit_status command_unload(const struct arguments *arguments);
enum exit_status command_status(const struct arguments *arguments);
enum exit_status command_stats(const struct arguments *arguments);
enum exit_status command_check(const struct arguments *arguments);
enum exit_status command_why(const struct arguments *arguments);
enum exit_status command_build(const struct arguments *arguments);
enum exit_status command_scan(const struct arguments *arguments);
enum exit_status command_ban(const struct arguments *arguments);
enum exit_status command_unban(const struct arguments *arguments);
enum exit_status command_bans(const struct arguments *arguments);
enum exit_status command_watch(const struct arguments *arguments);
enum exit_status command_top(const struct arguments *arguments);
enum exit_status command_confirm(const struct arguments *arguments);
enum exit_status command_restore(const struct arguments *arguments);
enum exit_status command_rollback_timer(const struct arguments *arguments);
