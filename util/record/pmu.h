// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the PMUs (performance monitoring units) that sysfs lists. Each PMU has *formats*, which say
 * which bits of the attributes a term such as "umask" fills. It also has *aliases*, which are names
 * for lists of terms.
 */
#pragma once

#include "record/event.h"
#include "record/kernel_files.h"

struct pmu {
	char *name;
	char *directory;
	char *cpus; /* NULL for all */
	u32 type;
	bool is_core; /* it counts the generic hardware events */
};

typedef VECTOR(struct pmu) pmu_list;

#define AUTO_PMUS GUARD(pmu_list__exit) pmu_list

/* Appends them in the order of their names. */
void pmu_list__load(pmu_list *pmus, const struct event_sources *sources);
void pmu_list__exit(pmu_list *pmus);

const struct pmu *pmu_list__find(const pmu_list *pmus, const char *name);

/* Whether there are several kinds of core, each with a PMU of its own. */
bool pmu_list__is_hybrid(const pmu_list *pmus);

void pmu__list_aliases(const struct pmu *pmu, name_list *names);
void pmu__list_formats(const struct pmu *pmu, name_list *names);

/* The terms that @name stands for, or NULL. The caller frees them. */
char *pmu__read_alias(const struct pmu *pmu, const char *name);

bool pmu__has_alias(const struct pmu *pmu, const char *name);
bool pmu__has_format(const struct pmu *pmu, const char *term);

/* Puts @value in the bits that the format of @term names. */
MUST_CHECK struct error *pmu__encode(const struct pmu *pmu, const char *term, u64 value,
				     struct perf_event_attr *attr);

/* The field of @attr called "config", "config1" or "config2"; NULL for any other name. */
__u64 *attr__config_field(struct perf_event_attr *attr, const char *name);
