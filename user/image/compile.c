// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/compile.h"

#include "base/log.h"
#include "base/progress.h"
#include "image/hosts_fill.h"
#include "image/names_fill.h"
#include "image/ranges_fill.h"

/*
 * Two buckets of two slots can be filled to 89%, but the last few percent take most of the time.
 * In the rare case that the keys do not fit, each new try has other seeds and more room.
 */
#define FIRST_LOAD_PERCENT 80
#define LAST_LOAD_PERCENT 40
#define LOAD_PERCENT_STEP 2
/* A lumpy Bloom filter is worth a few more tries, but never a failure. */
#define LAST_CHOOSY_LOAD_PERCENT (FIRST_LOAD_PERCENT - 2 * LOAD_PERCENT_STEP)

struct material {
	const struct snapshot *snapshot;
	struct flat flats[FAMILY_COUNT];
	double approximate;
};

static void fill_actions(struct image *image, const struct snapshot *snapshot)
{
	struct tag_order order = tag_order_of(snapshot);

	memset(image->actions, ACTION_PASS, sizeof(image->actions));
	for (uint32_t tag = 1; tag <= order.count; tag++)
		image->actions[tag] = tagged_list(snapshot, &order, tag)->info.action;
	image->actions[TAG_APPROXIMATE] = image->actions[TAG_BANNED] = ACTION_DROP;
}

static uint64_t count_records(const struct snapshot *snapshot)
{
	uint64_t records = snapshot_entries(snapshot);

	array_for_each(list, &snapshot->lists, const struct list)
		records += list->info.exceptions;
	return records;
}

static bool has_lumpy_bloom(const struct image *image, const struct blooms *blooms)
{
	return bloom_is_lumpy(&blooms->addresses, table_data(image, &image->bloom)) ||
	       bloom_is_lumpy(&blooms->approximate, table_data(image, &image->approximate));
}

/* -EAGAIN asks for other seeds. */
static int fill_image(struct compiled *compiled, const struct material *material, uint32_t load)
{
	struct builder *builder = &compiled->builder;
	struct blooms *blooms = &compiled->blooms;
	int error = builder_start(builder, count_records(material->snapshot));

	if (error)
		return error;
	if (!(hosts_fill(builder, material->flats, load, &blooms->addresses) &&
	      names_fill(builder, material->snapshot, load, &blooms->names)) &&
	    !builder->overflowed)
		return -EAGAIN;
	approximate_fill(builder, material->flats, material->approximate, &blooms->approximate);
	ranges4_fill(builder, &builder->image->ranges4, &material->flats[IPV4].steps);
	ranges6_fill(builder, &builder->image->ranges6, &material->flats[IPV6].steps);
	fill_actions(builder->image, material->snapshot);
	if (builder->overflowed)
		return fail(-E2BIG, "the lists need more than %u MiB in the kernel; leave one out",
			    IMAGE_MAX_BYTES >> 20);
	if (load >= LAST_CHOOSY_LOAD_PERCENT && has_lumpy_bloom(builder->image, blooms))
		return -EAGAIN;
	return 0;
}

int image_compile(struct compiled *compiled, const struct snapshot *snapshot, struct array *holes,
		  double approximate)
{
	struct material material = { snapshot, .approximate = approximate };
	int error = -EAGAIN;

	progress("merging %s entries", text_count(snapshot_entries(snapshot)).text);
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		material.flats[family] = flatten(snapshot, family, holes, approximate > 0);
	for (uint32_t load = FIRST_LOAD_PERCENT; load >= LAST_LOAD_PERCENT && error == -EAGAIN;
	     load -= LOAD_PERCENT_STEP) {
		progress("compiling %s entries", text_count(snapshot_entries(snapshot)).text);
		compiled_free(compiled);
		error = fill_image(compiled, &material, load);
	}
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		flat_free(&material.flats[family]);
	progress_wipe();
	return error == -EAGAIN ? fail(error, "no hash key fits these lists; try again") : error;
}

void compiled_free(struct compiled *compiled)
{
	builder_free(&compiled->builder);
}
