/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Which files of a directory are lists. */
#pragma once

#include "fetch/input.h"

bool is_directory(const char *path);

/* Whether a member of an archive or a directory is a dotfile, an editor's backup or the like. */
bool is_clutter(const char *name);

/* Appends each list's path, as a char *, in order of name. `directory` ends with a slash. */
bool directory_find_lists(const char *directory, struct array *paths, struct failure *failure);
void paths_free(struct array *paths);
