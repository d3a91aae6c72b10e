/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Weighing a list's rules against its exceptions, for one name or URL. */
#pragma once

#include "snapshot/rules.h"

/* What one list says of a subject. `block` is NULL if no rule covers it or all are lifted. */
struct ruling {
	const struct rule *block;
	const struct rule *exception; /* one that lifted a block */
};

/* With `below`, the question is about something below the subject that no rule names. */
struct ruling rules_judge(const struct list *list, const struct subject *subject, bool below);

/* Whether an exception is written for any of the subject's keys. */
bool rules_contest(const struct list *list, const struct subject *subject);
