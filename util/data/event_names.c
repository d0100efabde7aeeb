// SPDX-License-Identifier: GPL-2.0-only
#include "data/event_names.h"

#include <linux/hw_breakpoint.h>

static const char *const hardware_names[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = "cycles",
	[PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
	[PERF_COUNT_HW_CACHE_REFERENCES] = "cache-references",
	[PERF_COUNT_HW_CACHE_MISSES] = "cache-misses",
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branches",
	[PERF_COUNT_HW_BRANCH_MISSES] = "branch-misses",
	[PERF_COUNT_HW_BUS_CYCLES] = "bus-cycles",
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stalled-cycles-frontend",
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stalled-cycles-backend",
	[PERF_COUNT_HW_REF_CPU_CYCLES] = "ref-cycles",
};

static const char *const software_names[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = "cpu-clock",
	[PERF_COUNT_SW_TASK_CLOCK] = "task-clock",
	[PERF_COUNT_SW_PAGE_FAULTS] = "page-faults",
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = "context-switches",
	[PERF_COUNT_SW_CPU_MIGRATIONS] = "cpu-migrations",
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = "minor-faults",
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "major-faults",
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = "alignment-faults",
	[PERF_COUNT_SW_EMULATION_FAULTS] = "emulation-faults",
	[PERF_COUNT_SW_DUMMY] = "dummy",
	[PERF_COUNT_SW_BPF_OUTPUT] = "bpf-output",
	[PERF_COUNT_SW_CGROUP_SWITCHES] = "cgroup-switches",
};

static const char *const cache_names[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache", [PERF_COUNT_HW_CACHE_L1I] = "L1-icache",
	[PERF_COUNT_HW_CACHE_LL] = "LLC",	 [PERF_COUNT_HW_CACHE_DTLB] = "dTLB",
	[PERF_COUNT_HW_CACHE_ITLB] = "iTLB",	 [PERF_COUNT_HW_CACHE_BPU] = "branch",
	[PERF_COUNT_HW_CACHE_NODE] = "node",
};

/* By operation, then by result: any access, or a miss. */
static const char *const cache_outcomes[][PERF_COUNT_HW_CACHE_RESULT_MAX] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "loads", "load-misses" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "stores", "store-misses" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetches", "prefetch-misses" },
};

static bool add_listed(struct strbuf *name, const char *const *names, size_t count, u64 index)
{
	if (index < count)
		strbuf__puts(name, names[index]);
	return index < count;
}

static bool add_cache(struct strbuf *name, u32 config)
{
	u8 cache = (u8)config, operation = (u8)(config >> 8);
	u32 result = config >> 16;

	if (cache >= ARRAY_SIZE(cache_names) || operation >= ARRAY_SIZE(cache_outcomes) ||
	    result >= ARRAY_SIZE(cache_outcomes[0]))
		return false;
	strbuf__printf(name, "%s-%s", cache_names[cache], cache_outcomes[operation][result]);
	return true;
}

bool event_name__add_generic(struct strbuf *name, u32 type, u64 config)
{
	/* On a machine with two kinds of core, the upper half of a hardware event names the PMU. */
	switch (type) {
	case PERF_TYPE_HARDWARE:
		return add_listed(name, hardware_names, ARRAY_SIZE(hardware_names), (u32)config);
	case PERF_TYPE_HW_CACHE:
		return add_cache(name, (u32)config);
	case PERF_TYPE_SOFTWARE:
		return add_listed(name, software_names, ARRAY_SIZE(software_names), config);
	default:
		return false;
	}
}

static void add_specific(struct strbuf *name, const struct perf_event_attr *attr, const char *pmu)
{
	u64 config = attr->config;

	if (attr->type == PERF_TYPE_RAW)
		strbuf__printf(name, "raw 0x%" PRIx64, config);
	else if (attr->type == PERF_TYPE_BREAKPOINT)
		strbuf__printf(name, "mem:0x%" PRIx64 ":%s%s%s", (u64)attr->bp_addr,
			       attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			       attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			       attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
	else if (pmu)
		strbuf__printf(name, "%s/config=0x%" PRIx64 "/", pmu, config);
	else
		strbuf__printf(name, "type-%u/config=0x%" PRIx64 "/", attr->type, config);
}

static void add_modifiers(struct strbuf *name, const struct perf_event_attr *attr)
{
	bool picks_levels = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;

	/* A bare name leaves guests out, and a modified one does not: say what differs. */
	bool is_modified = picks_levels || attr->precise_ip;
	bool picks_machines = attr->exclude_host || attr->exclude_guest == is_modified;
	const bool wanted[] = {
		picks_levels && !attr->exclude_kernel,
		picks_levels && !attr->exclude_user,
		picks_levels && !attr->exclude_hv,
		attr->precise_ip > 0,
		attr->precise_ip > 1,
		attr->precise_ip > 2,
		picks_machines && !attr->exclude_host,
		picks_machines && !attr->exclude_guest,
	};
	const char *separator = ":";

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		if (!wanted[i])
			continue;
		strbuf__printf(name, "%s%c", separator, "kuhpppHG"[i]);
		separator = "";
	}
}

void event_name__add(struct strbuf *name, const struct perf_event_attr *attr, const char *pmu)
{
	if (attr->type == PERF_TYPE_TRACEPOINT) {
		strbuf__printf(name, "tracepoint-%" PRIu64, (u64)attr->config);
		return;
	}
	if (!event_name__add_generic(name, attr->type, attr->config))
		add_specific(name, attr, pmu);
	add_modifiers(name, attr);
}
