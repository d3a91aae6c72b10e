// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "base/clock.h"
#include "base/log.h"
#include "cli/words.h"
#include "commands/commands.h"
#include "formats/address_syntax.h"
#include "host/find.h"
#include "image/sparing.h"
#include "kernel/bpffs.h"
#include "live.h"
#include "state/bans.h"

struct batch {
	struct array bans;
	int64_t expiry_ms;
	bool has_columns; /* as `bans` prints them */
};

static int too_many(void)
{
	return fail(-E2BIG,
		    "that would be more than %s bans, so none was added; load so many as a list",
		    text_count(MAX_BANS).text);
}

static int refuse_target(const char *text, const char *problem)
{
	if (!access(text, F_OK))
		problem = "that is a file, which `- <FILE` reads";
	return fail(-EINVAL, "\"%.100s\": %s; nothing was changed", text,
		    problem ?: "not an address or CIDR");
}

/* A semicolon that touches the target may be a separator, with another target after it. */
static bool ends_target(const struct batch *batch, const char *at, const char *line_end)
{
	const char *next = skip_blanks(at);

	return at == line_end || *next == '#' || (*next == ';' && next != at) ||
	       (batch->has_columns && *at == '\t');
}

static int add_target(void *context, const char *text, size_t length)
{
	struct batch *batch = context;
	const char *problem, *end;
	struct span span;

	if (*text == '#')
		return 0;
	end = scan_span(text, &span, &problem);
	if (!end || !ends_target(batch, end, text + length) ||
	    !ban_of_span(&span, batch->expiry_ms, array_push(&batch->bans, struct ban)))
		return refuse_target(text, problem);
	/* Repeats may yet bring it under the limit, but not an endless input. */
	return array_count(&batch->bans, struct ban) > 4UL * MAX_BANS ? too_many() : 0;
}

static int read_batch(struct batch *batch, const struct arguments *arguments)
{
	int error = words_visit(&arguments->words, add_target, batch);

	bans_sort(&batch->bans);
	return error ?: bpffs_check_visible();
}

static int protect_ssh_client(const struct array *bans)
{
	__cleanup_array struct array clients = {};

	find_ssh_clients(&clients);
	array_for_each(client, &clients, const struct span)
		if (bans_find(bans, client, 0))
			return fail(-EPERM,
				    "that would ban your SSH client, %s; --force does it anyway",
				    span_text(client).text);
	return 0;
}

static void warn_if_banned(const struct array *bans, const struct array *addresses,
			   enum spare_reason role)
{
	array_for_each(address, addresses, const struct span)
		if (bans_find(bans, address, 0))
			warn("warning: that bans %s, this machine's %s", span_text(address).text,
			     spare_reason_name(role));
}

/* Unlike a list, a ban is never lifted from these. */
static void warn_of_lifelines(const struct array *bans)
{
	__cleanup_array struct array gateways = {}, resolvers = {};

	find_gateways(&gateways);
	find_resolvers(&resolvers);
	warn_if_banned(bans, &gateways, SPARE_GATEWAY);
	warn_if_banned(bans, &resolvers, SPARE_RESOLVER);
}

enum exit_status command_ban(const struct arguments *arguments)
{
	int64_t now_ms = clock_ms(CLOCK_REALTIME);
	struct batch batch = { .expiry_ms = arguments->duration_ms ?
						    now_ms + arguments->duration_ms :
						    BAN_FOREVER };
	__cleanup_array struct array merged = {};
	__cleanup_snapshot struct snapshot saved = {};
	__cleanup_fd int lock = -1;
	size_t count;
	int result;

	if (!arguments->words.bytes)
		return fail(
			EXIT_USAGE,
			"ban needs an address or CIDR, as in `bloomxdp ban --for 1h 192.0.2.7`");
	result = read_batch(&batch, arguments) ?:
			 (arguments->force ? 0 : protect_ssh_client(&batch.bans));
	if (!result)
		warn_of_lifelines(&batch.bans);
	lock = result ?: state_lock_bans();
	if (lock >= 0 && !(result = bans_open(&saved)))
		merged = bans_merge(bans_in(&saved), &batch.bans, false, now_ms);
	count = array_count(&batch.bans, struct ban);
	array_free(&batch.bans);
	if (lock < 0 || result)
		return EXIT_FAILED;
	result = array_count(&merged, struct ban) > MAX_BANS ?
			 too_many() :
			 bans_replace(bans_in(&saved), &merged);
	if (result < 0)
		return EXIT_FAILED;
	if (result)
		return fail(EXIT_IN_PART,
			    "saved, but nothing enforces bans until a filter is loaded");
	say("banned %s; %s in force", text_count(count).text,
	    text_count(array_count(&merged, struct ban)).text);
	return EXIT_DONE;
}

/* Lifting what is not banned is no failure: fail2ban does that after a ban has expired. */
static void report_lifted(const struct array *targets, const struct array *before,
			  const struct array *after, int64_t now_ms)
{
	size_t lifted = 0, remarks = 0;

	array_for_each(target, targets, const struct ban) {
		struct span span = ban_span(target), wider;
		const struct ban *was = bans_find(before, &span, now_ms),
				 *remains = bans_find(after, &span, now_ms);

		lifted += was && !ban_compare(was, target) &&
			  (target == targets->data || ban_compare(target - 1, target));
		if (!remains || remarks++ >= 5)
			continue;
		wider = ban_span(remains);
		warn("%s is still banned, as part of %s", span_text(&span).text,
		     span_text(&wider).text);
	}
	say("lifted %s; %s in force", text_count(lifted).text,
	    text_count(array_count(after, struct ban)).text);
}

static int lift(const struct array *targets)
{
	int64_t now_ms = clock_ms(CLOCK_REALTIME);
	__cleanup_snapshot struct snapshot saved = {};
	__cleanup_array struct array merged = {};
	__cleanup_fd int lock = state_lock_bans();

	if (lock < 0 || bans_open(&saved))
		return -EIO;
	merged = bans_merge(bans_in(&saved), targets, true, now_ms);
	if (bans_replace(bans_in(&saved), &merged) < 0)
		return -EIO;
	report_lifted(targets, bans_in(&saved), &merged, now_ms);
	return 0;
}

enum exit_status command_unban(const struct arguments *arguments)
{
	struct batch batch = { .has_columns = true };
	int error;

	if (!arguments->words.bytes)
		return fail(EXIT_USAGE,
			    "unban needs an address or CIDR, as in `bloomxdp unban 192.0.2.7`");
	error = read_batch(&batch, arguments) ?: lift(&batch.bans);
	array_free(&batch.bans);
	return error ? EXIT_FAILED : EXIT_DONE;
}
