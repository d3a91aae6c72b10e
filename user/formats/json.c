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

/* A host whose range end or prefix length is under another key, which is read as a table's. */
static bool read_with_extent(struct parser *parser, const cJSON *object, const cJSON *entry)
{
	struct columns *columns = &parser->clues.columns;
	__cleanup_free char *number = NULL;
	const cJSON *member;
	struct span host;
	struct row keys;

	if (strchr(entry->valuestring, '/') || !parse_address(entry->valuestring, &host))
		return false;
	keys.count = keys.separator = 0;
	for (member = object->child; member && keys.count < MAX_COLUMNS; member = member->next) {
		keys.starts[keys.count] = member->string;
		keys.ends[keys.count++] = member->string + strlen(member->string);
	}
	*columns = columns_of_header(&keys);
	if (!(columns->has_range_end || columns->has_prefix_length) ||
	    cJSON_GetArrayItem(object, (int)columns->indicator) != entry)
		return false;
	member = cJSON_GetArrayItem(object, (int)columns->extent);
	if (cJSON_IsNumber(member))
		number = format_string("%d", member->valueint);
	return read_address(parser, entry->valuestring,
			    number				 ?:
				    cJSON_GetStringValue(member) ?:
								   "");
}

static bool read_object(struct parser *parser, const cJSON *object)
{
	const char *type = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "type"));
	const cJSON *member, *best = NULL;
	int best_rank = 0;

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
	return read_with_extent(parser, object, best) ||
	       read_member(parser, object, best->valuestring);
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
	parser->clues.columns = (struct columns){};
	cJSON_Delete(object);
	return true;
}
