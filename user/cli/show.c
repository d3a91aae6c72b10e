// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/show.h"

#include "base/log.h"
#include "cli/targets.h"

struct showing {
	show_fn show;
	json_t *interfaces;
};

static enum exit_status show_one(struct filter *filter, void *context)
{
	const struct showing *showing = context;
	__cleanup_state struct state state = {};
	json_t *object = NULL;

	if (target_state(&state, filter, CHECK_SUMMARY))
		return EXIT_FAILED;
	if (showing->interfaces) {
		object = must(json_pack("{so}", "name", json_text(filter->name)));
		json_array_append_new(showing->interfaces, object);
	}
	return showing->show(filter, &state, object) ? EXIT_FAILED : EXIT_DONE;
}

enum exit_status show_interfaces(const struct arguments *arguments, show_fn show)
{
	struct showing showing = { show, arguments->json ? must(json_array()) : NULL };
	size_t visited;
	enum exit_status status = targets_visit(arguments, show_one, &showing, &visited);

	if (showing.interfaces)
		json_print(json_pack("{so}", "interfaces", showing.interfaces));
	else if (status == EXIT_DONE && !visited)
		say("no filter is loaded");
	return status == EXIT_DONE ? EXIT_DONE : EXIT_FAILED;
}
