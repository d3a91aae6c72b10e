// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* One JSON object a line, as Spamhaus publishes. */
#include <cjson/cJSON.h>

#include "formats/formats.h"
#include "formats/header.h"
#include "formats/url_syntax.h"

static bool read_member(struct parser *parser, const cJSON *object, char *entry)
{
	char *url = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "url"));

	enum url_place place;

	if (!url || !*url || url == entry)
		return read_plain(parser, entry);
	place = url_place_on(url, strlen(url), entry, strlen(entry));
	if (place == URL_ELSEWHERE)
		parser_remark_once(parser, picked_from_several);
	return read_plain(parser, place == URL_IS_PAGE ? url : entry);
}

/* Whether a table with these keys would take the entry's range end or prefix length from another.
 */
static bool has_extent(const cJSON *object, const cJSON *entry)
{
	struct columns columns = { .indicator = MAX_COLUMNS };
	struct row keys;

	keys.count = 0;
	for (const cJSON *key = object->child; key && keys.count < MAX_COLUMNS; key = key->next) {
		columns.indicator = key == entry ? keys.count : columns.indicator;
		keys.starts[keys.count] = key->string;
		keys.ends[keys.count++] = key->string + strlen(key->string);
	}
	find_extent(&columns, &keys);
	return (columns.has_range_start && columns.has_range_end) || columns.has_prefix_length;
}

static bool read_object(struct parser *parser, const cJSON *object)
{
	const char *type = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "type"));
	const cJSON *member, *best = NULL;
	int best_rank = 0;
	struct span host;

	cJSON_ArrayForEach(member, object) {
		int rank = cJSON_IsString(member) ?
				   indicator_rank(member->string, strlen(member->string)) :
				   0;

		if (rank > best_rank) {
			best = member;
			best_rank = rank;
		}
		if (rank == BEST_INDICATOR_RANK)
			break;
	}
	if (type && !strcmp(type, "metadata"))
		return true;
	if (!best)
		return parser_reject(parser,
				     "the object has no key such as cidr, ip, domain or url");
	if (!strchr(best->valuestring, '/') && has_extent(object, best) &&
	    parse_address(best->valuestring, &host))
		parser_remark_once(
			parser,
			"only one address counts, here and below; write FIRST-LAST or ADDRESS/LENGTH under one key");
	return read_member(parser, object, best->valuestring);
}

bool read_json(struct parser *parser, char *line)
{
	cJSON *object;

	if (*line != '{')
		return false;
	object = cJSON_Parse(line);
	if (object)
		read_object(parser, object);
	else
		parser_reject(parser, "not a whole JSON object; JSON lists take one on each line");
	cJSON_Delete(object);
	return true;
}
