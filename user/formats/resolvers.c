// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* dnsmasq and Unbound settings that block a zone. */
#include "formats/formats.h"

static const char redirect[] =
	"a DNS setting that forwards or redirects a name instead of blocking it";

static const char blocking_types[] =
	" always_null always_nxdomain always_refuse static redirect refuse deny always_deny"
	" always_nodata inform_deny inform_redirect ";

static void add_zone(struct parser *parser, const char *zone, unsigned int flags)
{
	if (!strcmp(zone, "#") || !strcmp(zone, ".") || !*zone) {
		parser_skip(parser, "a DNS setting for every name");
		return;
	}
	if (starts_with(zone, "*."))
		parser_add_name_text(parser, zone + 2, strlen(zone + 2), flags | RULE_BELOW);
	else
		parser_add_name_text(parser, zone + (*zone == '.'), strlen(zone) - (*zone == '.'),
				     flags | RULE_DOMAIN);
}

static bool dnsmasq_blocks(const char *target, bool is_address)
{
	if (!*target)
		return true;
	if (is_address)
		return !strcmp(target, "#") || is_sink_text(target);
	return !strcmp(target, "0.0.0.0");
}

bool read_dnsmasq(struct parser *parser, char *line)
{
	bool is_address = starts_with(line, "address=/");
	unsigned int flags = 0;
	char *zones, *target;

	if (!is_address && !starts_with(line, "server=/") && !starts_with(line, "local=/"))
		return false;
	zones = strchr(next_word(&line), '/') + 1;
	target = strrchr(zones, '/');
	if (!target)
		return parser_reject(parser, "dnsmasq needs a slash after the name");
	*target++ = '\0';
	target[strcspn(target, ",;")] = '\0';
	if (!is_address && !strcmp(target, "#"))
		flags = RULE_LIFTS_WIDER;
	else if (!dnsmasq_blocks(target, is_address))
		return parser_skip(parser, redirect);
	for (const char *zone; (zone = strsep(&zones, "/"));)
		add_zone(parser, zone, flags);
	return true;
}

static bool read_local_zone(struct parser *parser, char *rest)
{
	const char *zone = next_word(&rest), *type = next_word(&rest);

	if (is_one_of(type, strlen(type), blocking_types))
		add_zone(parser, zone, 0);
	else if (is_one_of(type, strlen(type), " always_transparent transparent typetransparent "))
		add_zone(parser, zone, RULE_LIFTS_WIDER);
	else
		parser_skip(parser, redirect);
	return true;
}

static bool read_local_data(struct parser *parser, char *rest)
{
	const char *owner = next_word(&rest), *value = "";

	for (const char *word; *(word = next_word(&rest)) && *word != '#';)
		value = word;
	if (is_sink_text(value))
		return parser_add_name_text(parser, owner, strlen(owner), RULE_SELF);
	/* This is where a "redirect" zone leads, so that zone is no block either. */
	parser_add_name_text(parser, owner, strlen(owner), RULE_DOMAIN | RULE_CANCEL);
	return parser_skip(parser, redirect);
}

bool read_unbound(struct parser *parser, char *line)
{
	bool is_zone = starts_with(line, "local-zone:");

	if (starts_with(line, "server:"))
		return !line[strlen("server:") + strspn(line + strlen("server:"), ",; ")];
	if (!is_zone && !starts_with(line, "local-data:"))
		return false;
	for (char *at = line; *at; at++)
		if (*at == '"' || *at == '\'' || *at == ',' || *at == ';')
			*at = ' ';
	line += strlen("local-zone:");
	return is_zone ? read_local_zone(parser, line) : read_local_data(parser, line);
}
