// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "formats/header.h"

#include "base/text.h"

static const char sure_names[] =
	" cidr ip url domain ipv4 ipv6 ip_address ipaddress ip_addr dst_ip dstip src_ip srcip"
	" source_ip hostname fqdn domain_name indicator ioc ioc_value network subnet"
	" prefix ip_prefix range ip_range ";
static const char range_start_names[] =
	" start begin first from start_ip ip_start first_ip ip_from from_ip range_start ip_range_start"
	" start_address ";
static const char likely_names[] = " address addr host host_name value entry ips urls domains ";
static const char range_end_names[] =
	" end finish last to end_ip ip_end last_ip ip_to to_ip range_end ip_range_end end_address ";
static const char prefix_length_names[] =
	" prefix prefixlen prefix_length length mask netmask subnet_mask cidr ";

const char picked_from_several[] =
	"several columns hold entries, and only one counts, here and below; to choose, name it ip, domain or url and rename the others";

/* "Source IP" and "source-ip" are source_ip. */
static bool is_called(const char *name, size_t length, const char *names)
{
	char plain[24];

	if (length > sizeof(plain))
		return false;
	for (size_t at = 0; at < length; at++)
		plain[at] = (char)(name[at] == ' ' || name[at] == '-' ? '_' : name[at]);
	return length && is_one_of(plain, length, names);
}

static bool cell_is_called(const struct row *row, size_t at, const char *names)
{
	return at < row->count && is_called(row->starts[at], cell_length(row, at), names);
}

int indicator_rank(const char *name, size_t length)
{
	if (is_called(name, length, sure_names) || is_called(name, length, range_start_names))
		return BEST_INDICATOR_RANK;
	return is_called(name, length, likely_names);
}

/* A range's end may be anywhere. Otherwise only the next column surely belongs to the entry. */
void find_extent(struct columns *columns, const struct row *row)
{
	columns->has_range_start = cell_is_called(row, columns->indicator, range_start_names);
	columns->extent = columns->indicator + 1;
	for (size_t at = 0; columns->has_range_start && at < row->count; at++)
		if (!cell_is_called(row, columns->extent, range_end_names) &&
		    cell_is_called(row, at, range_end_names))
			columns->extent = at;
	columns->has_range_end = cell_is_called(row, columns->extent, range_end_names);
	columns->has_prefix_length = cell_is_called(row, columns->extent, prefix_length_names);
	if (columns->has_prefix_length)
		columns->rivals &= ~(1ULL << columns->extent);
}

/* A title that is split at its commas has numbers, or is a single cell and padding. */
static bool is_all_words(const struct row *row)
{
	size_t count = row_unpadded_count(row);

	for (size_t at = 0; at < count; at++)
		if (!cell_length(row, at) || (uint8_t)*row->starts[at] < 'a')
			return false;
	return count > 1;
}

struct columns columns_of_header(const struct row *row)
{
	struct columns columns = { .count = row->count,
				   .header = HEADER_ROW,
				   .separator = row->separator };
	int best_rank = 0;

	for (size_t at = 0; at < row->count; at++) {
		int rank = indicator_rank(row->starts[at], cell_length(row, at));

		if (rank > best_rank) {
			best_rank = rank;
			columns.indicator = columns.url = at;
			columns.rivals = 0;
		} else if (rank == best_rank) {
			columns.rivals |= 1ULL << at;
			columns.url = cell_is_called(row, at, " url ") ? at : columns.url;
		}
	}
	if (!best_rank) {
		columns.header = HEADER_UNKNOWN;
		columns.indicator = row->count;
		return is_all_words(row) ? columns : (struct columns){};
	}
	if (cell_is_called(row, columns.indicator, " url "))
		columns.rivals = 0;
	find_extent(&columns, row);
	return columns;
}
