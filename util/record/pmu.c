// SPDX-License-Identifier: GPL-2.0-only
#include "record/pmu.h"

#include <string.h>

#include "base/ranges.h"

enum {
	FIELD_BITS = 64
};

static void add_pmu(pmu_list *pmus, const char *devices, const char *name)
{
	AUTO_FREE char *directory = xasprintf("%s/%s", devices, name);
	AUTO_FREE char *type_text = kernel_file__read("%s/type", directory);
	u64 type;

	if (!type_text || !kernel_number__parse(type_text, &type))
		return;

	struct pmu pmu = { .name = xstrdup(name), .type = (u32)type };

	/* The PMU of a kind of core has "cpus"; one that serves a whole package has "cpumask". */
	pmu.cpus = kernel_file__read("%s/cpus", directory);
	pmu.is_core = pmu.cpus ? *pmu.cpus : !strcmp(name, "cpu");
	if (!pmu.cpus)
		pmu.cpus = kernel_file__read("%s/cpumask", directory);
	pmu.directory = MOVE(directory);
	vector__push(pmus, pmu);
}

void pmu_list__load(pmu_list *pmus, const struct event_sources *sources)
{
	AUTO_FREE char *devices =
		xasprintf("%s/bus/event_source/devices", sources->sysfs ?: "/sys");
	AUTO_NAMES names = { 0 };

	name_list__add_directory(&names, devices, "*");
	vector__for_each(name, &names)
		add_pmu(pmus, devices, *name);
}

void pmu_list__exit(pmu_list *pmus)
{
	vector__for_each(pmu, pmus) {
		free(pmu->name);
		free(pmu->directory);
		free(pmu->cpus);
	}
	vector__exit(pmus);
}

const struct pmu *pmu_list__find(const pmu_list *pmus, const char *name)
{
	vector__for_each(pmu, pmus) {
		if (!strcmp(pmu->name, name))
			return pmu;
	}
	return NULL;
}

bool pmu_list__is_hybrid(const pmu_list *pmus)
{
	size_t cores = 0;

	vector__for_each(pmu, pmus)
		cores += pmu->is_core;
	return cores > 1;
}

static void list_part(const struct pmu *pmu, const char *part, name_list *names)
{
	AUTO_FREE char *directory = xasprintf("%s/%s", pmu->directory, part);
	AUTO_NAMES files = { 0 };

	name_list__add_directory(&files, directory, "*");
	vector__for_each(file, &files) {
		if (!strchr(*file, '.'))
			vector__push(names, MOVE(*file));
	}
}

void pmu__list_aliases(const struct pmu *pmu, name_list *names)
{
	list_part(pmu, "events", names);
}

void pmu__list_formats(const struct pmu *pmu, name_list *names)
{
	list_part(pmu, "format", names);
}

/* A name with a dot, such as "energy-pkg.unit", is a remark on an alias. */
static char *read_part(const struct pmu *pmu, const char *part, const char *name)
{
	return strpbrk(name, "./") ? NULL
				   : kernel_file__read("%s/%s/%s", pmu->directory, part, name);
}

char *pmu__read_alias(const struct pmu *pmu, const char *name)
{
	return read_part(pmu, "events", name);
}

bool pmu__has_alias(const struct pmu *pmu, const char *name)
{
	AUTO_FREE char *terms = pmu__read_alias(pmu, name);

	return terms;
}

bool pmu__has_format(const struct pmu *pmu, const char *term)
{
	AUTO_FREE char *format = read_part(pmu, "format", term);

	return format;
}

__u64 *attr__config_field(struct perf_event_attr *attr, const char *name)
{
	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* The bits of a list such as "0-7,21,32-35"; none if it is malformed. */
static u64 parse_mask(const char *list)
{
	AUTO_FREE range_list ranges = { 0 };
	u64 mask = 0;

	if (!list || !range_list__parse(&ranges, list))
		return 0;
	vector__for_each(bits, &ranges) {
		if (bits->last >= FIELD_BITS)
			return 0;
		mask |= UINT64_MAX >> (FIELD_BITS - 1 - bits->last) & UINT64_MAX << bits->first;
	}
	return mask;
}

struct error *pmu__encode(const struct pmu *pmu, const char *term, u64 value,
			  struct perf_event_attr *attr)
{
	AUTO_FREE char *format = read_part(pmu, "format", term);
	char *ranges = format;
	__u64 *field = format ? attr__config_field(attr, strsep(&ranges, ":")) : NULL;
	u64 mask = parse_mask(ranges);
	int width = __builtin_popcountll(mask);

	if (!field || !mask)
		return error__new("%s/format/%s: names no bits of config, config1 or config2",
				  pmu->directory, term);
	if (width < FIELD_BITS && value >> width)
		return error__usage("'%s' is at most %" PRIu64, term, ((u64)1 << width) - 1);
	*field &= ~mask;
	for (; mask; mask &= mask - 1, value >>= 1) {
		if (value & 1)
			*field |= mask & -mask;
	}
	return NULL;
}
