/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* reload --without: taking back one remembered option, or one kind of list. */
#pragma once

#include "lists/source.h"
#include "state/state.h"

bool without_knows(const char *word);

/* Adds the thing that `word` names to a set of them. */
int without_add(unsigned int *set, const char *word);

struct options without_options(unsigned int set, struct options remembered);

/* The remembered sources that stay. */
struct array without_sources(unsigned int set, const struct array *remembered);
