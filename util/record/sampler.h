// SPDX-License-Identifier: GPL-2.0-only
/*
 * Wraps libperf. A *sampler* is one event that is open on a list of CPUs, for one thread or for all
 * threads.
 *
 * Functions that return an int return 0 or an errno.
 */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "base/strbuf.h"

typedef VECTOR(u32) cpu_list;

/* Appends the online CPUs in both lists, such as "0-3,8", or NULL for all. False if one is bad. */
MUST_CHECK bool cpu_list__add_online(cpu_list *cpus, const char *wanted, const char *covered);

#define ALL_THREADS ((pid_t)-1)
#define OWN_THREAD ((pid_t)0)

struct sampler;

/* @leader is NULL, or open for the same thread and CPUs. */
MUST_CHECK int sampler__open(struct sampler **opened, const struct perf_event_attr *attr, pid_t tid,
			     const cpu_list *cpus, const struct sampler *leader);
/* The same, for the threads of the cgroup whose folder is open as @cgroup. */
MUST_CHECK int sampler__open_in_cgroup(struct sampler **opened, const struct perf_event_attr *attr,
				       int cgroup, const cpu_list *cpus,
				       const struct sampler *leader);
void sampler__close(struct sampler *sampler);

/* @place is an index into the sampler's list of CPUs. */
int sampler__fd(const struct sampler *sampler, size_t place);

/* Replaces @reading with the counter's values, as read_format lays them out; empty on failure. */
void sampler__read(const struct sampler *sampler, size_t place, struct strbuf *reading);

/* The samples that the kernel did not write, if the attributes ask for that count. */
u64 sampler__lost(const struct sampler *sampler, size_t place, u64 id);

MUST_CHECK int sampler__map_rings(struct sampler *sampler, u32 pages);
void *sampler__ring(const struct sampler *sampler, size_t place);

MUST_CHECK int sampler__enable(struct sampler *sampler);
void sampler__disable(struct sampler *sampler);
