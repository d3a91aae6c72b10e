// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "kernel/counters.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/log.h"
#include "base/memory.h"

/* Each CPU's value has `size` bytes, of which the first `summed_bytes` are 64-bit counts. */
static int sum_cpus(const struct filter *filter, enum pin pin, uint32_t key, size_t size,
		    void *sums, size_t summed_bytes)
{
	int cpus = libbpf_num_possible_cpus();
	__cleanup_free __u64 *values = zalloc(MAX(cpus, 0) * size);

	memset(sums, 0, size);
	if (cpus < 0 || bpf_map_lookup_elem(filter->fds[pin], &key, values))
		return fail_errno("cannot read the counters of %s", filter->name);
	for (int cpu = 0; cpu < cpus; cpu++)
		for (size_t at = 0; at < summed_bytes / sizeof(*values); at++)
			((__u64 *)sums)[at] += values[cpu * size / sizeof(*values) + at];
	return 0;
}

int counters_read(const struct filter *filter, struct counters *totals)
{
	return sum_cpus(filter, PIN_COUNTERS, 0, sizeof(*totals), totals, sizeof(*totals));
}

int list_hits_read(const struct filter *filter, uint32_t slot, struct list_hits *hits)
{
	return sum_cpus(filter, PIN_LIST_HITS, slot, sizeof(*hits), hits,
			offsetof(struct list_hits, name));
}

int list_hits_reset(const struct filter *filter, uint32_t slot, const char *name)
{
	int cpus = libbpf_num_possible_cpus();
	__cleanup_free struct list_hits *values = zalloc(MAX(cpus, 0) * sizeof(*values));
	size_t length = MIN(strlen(name), sizeof(values->name) - 1);

	name += strlen(name) - length;
	/* bpftool prints the name as a string only if it is plain ASCII, and does not escape it. */
	for (int cpu = 0; cpu < cpus; cpu++)
		for (size_t at = 0; at < length; at++)
			values[cpu].name[at] = (char)(name[at] < ' ' || name[at] > '~' ||
								      strchr("\"\\", name[at]) ?
							      '?' :
							      name[at]);
	if (cpus < 0 || bpf_map_update_elem(filter->fds[PIN_LIST_HITS], &slot, values, BPF_ANY))
		return fail_errno("cannot reset a list's counters on %s", filter->name);
	return 0;
}
