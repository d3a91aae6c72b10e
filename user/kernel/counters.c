// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/counters.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/log.h"
#include "base/memory.h"

/* One value for each CPU, zeroed and to be freed. */
static void *per_cpu_values(size_t value_bytes)
{
	return zalloc(MAX(libbpf_num_possible_cpus(), 1) * value_bytes);
}

/*
 * Fills `size` bytes of 64-bit sums. Fields are only ever added at the end, so a map that another
 * version made may have more or fewer.
 */
static int sum_cpus(const struct filter *filter, int fd, uint32_t key, void *sums, size_t size)
{
	int cpus = libbpf_num_possible_cpus();
	__cleanup_free __u64 *values = NULL;
	struct bpf_map_info info;
	int error = map_inspect(fd, &info);
	size_t fields = howmany(info.value_size, sizeof(*values));

	memset(sums, 0, size);
	if (error)
		return error;
	values = per_cpu_values(fields * sizeof(*values));
	if (cpus < 0 || bpf_map_lookup_elem(fd, &key, values))
		return fail_errno("cannot read the counters of %s", filter->name);
	for (int cpu = 0; cpu < cpus; cpu++)
		for (size_t at = 0; at < MIN(fields, size / sizeof(*values)); at++)
			((__u64 *)sums)[at] += values[cpu * fields + at];
	return 0;
}

int counters_read(const struct filter *filter, struct counters *totals)
{
	return sum_cpus(filter, filter->fds[PIN_COUNTERS], 0, totals, sizeof(*totals));
}

int counters_carry_over(struct filter *filter)
{
	__cleanup_free struct counters *values = per_cpu_values(sizeof(*values));
	int error;

	if (filter->fds[PIN_OLD_COUNTERS] < 0)
		return 0;
	error = sum_cpus(filter, filter->fds[PIN_OLD_COUNTERS], 0, values, sizeof(*values));
	if (!error &&
	    bpf_map_update_elem(filter->fds[PIN_COUNTERS], &(uint32_t){ 0 }, values, BPF_ANY))
		error = fail_errno("cannot carry the counters of %s over", filter->name);
	return error ?: filter_unpin(filter, PIN_OLD_COUNTERS);
}

int list_hits_read(const struct filter *filter, uint32_t slot, struct list_hits *hits)
{
	return sum_cpus(filter, filter->fds[PIN_LIST_HITS], slot, hits,
			offsetof(struct list_hits, name));
}

int list_hits_is_labelled(const struct filter *filter, uint32_t slot)
{
	__cleanup_free struct list_hits *values = per_cpu_values(sizeof(*values));

	if (libbpf_num_possible_cpus() < 0 ||
	    bpf_map_lookup_elem(filter->fds[PIN_LIST_HITS], &slot, values))
		return fail_errno("cannot read the counters of %s", filter->name);
	return values->name[0] != '\0';
}

/* bpftool prints a label as a string only if it is plain ASCII, and does not escape it. */
static bool fits_label(char letter)
{
	return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
}

/* A name that is too long keeps its end. */
static struct list_hits labelled(const char *name)
{
	struct list_hits hits = {};
	size_t length = MIN(strlen(name), sizeof(hits.name) - 1);

	memcpy(hits.name, name + strlen(name) - length, length);
	for (size_t at = 0; at < length; at++)
		if (!fits_label(hits.name[at]))
			hits.name[at] = '?';
	return hits;
}

int list_hits_reset(const struct filter *filter, uint32_t slot, const char *name)
{
	__cleanup_free struct list_hits *values = per_cpu_values(sizeof(*values));
	struct list_hits fresh = labelled(name);
	int cpus = libbpf_num_possible_cpus();

	for (int cpu = 0; cpu < cpus; cpu++)
		values[cpu] = fresh;
	if (cpus < 0 || bpf_map_update_elem(filter->fds[PIN_LIST_HITS], &slot, values, BPF_ANY))
		return fail_errno("cannot reset a list's counters on %s", filter->name);
	return 0;
}
