// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/show.h"

#include "base/log.h"
#include "cli/targets.h"

struct showing {
	show_fn show;
	cJSON *interfaces;
};

static enum exit_status show_one(struct filter *filter, void *context)
{
	const struct showing *showing = context;
	__cleanup_state struct state state = {};
	cJSON *object = NULL;

	if (target_state(&state, filter, CHECK_SUMMARY))
		return EXIT_FAILED;
	if (showing->interfaces) {
		object = json_append_object(showing->interfaces);
		json_add_text(object, "name", filter->name);
	}
	return showing->show(filter, &state, object) ? EXIT_FAILED : EXIT_DONE;
}

enum exit_status show_interfaces(const struct arguments *arguments, show_fn show)
{
	cJSON *document = arguments->json ? must(cJSON_CreateObject()) : NULL;
	struct showing showing = { show, document ? json_add_array(document, "interfaces") : NULL };
	size_t visited;
	enum exit_status status = targets_visit(arguments, show_one, &showing, &visited);

	if (document)
		json_print(document);
	else if (status == EXIT_DONE && !visited)
		say("no filter is loaded");
	return status == EXIT_DONE ? EXIT_DONE : EXIT_FAILED;
}
