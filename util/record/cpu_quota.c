// SPDX-License-Identifier: GPL-2.0-only
#include "record/cpu_quota.h"

#include <math.h>

#include "base/str.h"
#include "record/kernel_files.h"

enum {
	NS_PER_US = 1000
};

/* A cgroup without a limit has "max" or -1. */
static u64 leading_time(const char *microseconds)
{
	return (u64)MAX(strtoll(microseconds ?: "", NULL, 10), 0) * NS_PER_US;
}

struct cpu_quota cpu_quota__read(const char *folder)
{
	AUTO_FREE char *both = kernel_file__read("%s/cpu.max", folder);
	AUTO_FREE char *old_quota = both ? NULL : kernel_file__read("%s/cpu.cfs_quota_us", folder);
	struct cpu_quota quota = { .quota_ns = leading_time(both ?: old_quota) };

	if (!quota.quota_ns)
		return quota;

	AUTO_FREE char *old_period =
		both ? NULL : kernel_file__read("%s/cpu.cfs_period_us", folder);
	AUTO_FREE char *counts = kernel_file__read("%s/cpu.stat", folder);

	quota.period_ns = leading_time(both ? strchr(both, ' ') : old_period);
	quota.throttled_ns = both ? str__number_after(counts ?: "", "throttled_usec ") * NS_PER_US
				  : str__number_after(counts ?: "", "throttled_time ");
	return quota;
}

/*
 * A line is "ID:CONTROLLERS:PATH". The second version's has no controllers, and counts only alone.
 */
static char *own_folder(const char *mount, const char *membership)
{
	char *folder = NULL;

	str__for_each_piece(line, membership, "\n") {
		char *path = line;

		strsep(&path, ":");

		const char *controllers = strsep(&path, ":");

		if (!path || (*controllers ? !str__is_listed(controllers, "cpu") : folder != NULL))
			continue;
		free(folder);
		folder = xasprintf("%s%s%s", mount, *controllers ? "/cpu" : "",
				   strcmp(path, "/") ? path : "");
	}
	return folder;
}

/* A container may see only the end of its own path, so folders that are missing are passed over. */
char *cpu_quota__find_tightest(const char *mount, const char *membership)
{
	AUTO_FREE char *folder = own_folder(mount, membership);
	double fewest_cpus = INFINITY;
	char *tightest = NULL;

	for (char *end = folder ? strchr(folder, 0) : NULL; end && end >= folder + strlen(mount);
	     end = strrchr(folder, '/')) {
		*end = 0;

		struct cpu_quota quota = cpu_quota__read(folder);
		double cpus = (double)quota.quota_ns / (double)MAX(quota.period_ns, 1);

		if (!quota.quota_ns || cpus >= fewest_cpus)
			continue;
		fewest_cpus = cpus;
		free(tightest);
		tightest = xstrdup(folder);
	}
	return tightest;
}
