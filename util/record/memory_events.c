// SPDX-License-Identifier: GPL-2.0-only
#include "record/memory_events.h"

#include <string.h>

#include "base/strbuf.h"
#include "record/pmu.h"

enum {
	INTEL_DEFAULT_LATENCY = 30,
	IBS_LATENCY_STEP = 128,
	IBS_LONGEST_LATENCY = 2048,
	MEMORY_FIELDS =
		PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_CPU,
};

static const char *privilege(const struct memory_options *options)
{
	if (options->only_user == options->only_kernel)
		return "";
	return options->only_user ? "u" : "k";
}

static struct error *add_events(event_list *events, const struct event_sources *sources,
				const char *text, u64 weight_field)
{
	size_t first = events->count;

	TRY(event_list__parse(events, sources, text));
	for (size_t i = first; i < events->count; i++)
		events->items[i].attr.sample_type |= MEMORY_FIELDS | weight_field;
	return NULL;
}

static struct error *add_intel(event_list *events, const struct event_sources *sources,
			       const struct pmu *pmu, const struct memory_options *options)
{
	const char *name = pmu->name, *level = privilege(options);
	unsigned int latency = options->latency ?: INTEL_DEFAULT_LATENCY;
	bool needs_leader = pmu__has_alias(pmu, "mem-loads-aux");
	AUTO_STRBUF text = { 0 };

	/* From Sapphire Rapids on, a load's source is right only behind an auxiliary leader. */
	if (needs_leader)
		strbuf__printf(&text, "{%s/mem-loads-aux/,%s/mem-loads,ldlat=%u/}:P%s", name, name,
			       latency, level);
	else
		strbuf__printf(&text, "%s/mem-loads,ldlat=%u/P%s", name, latency, level);
	if (pmu__has_alias(pmu, "mem-stores"))
		strbuf__printf(&text, ",%s/mem-stores/P%s", name, level);

	/* Those cores also time the whole instruction, and any kernel that knows them says so. */
	return add_events(events, sources, text.bytes,
			  needs_leader ? PERF_SAMPLE_WEIGHT_STRUCT : PERF_SAMPLE_WEIGHT);
}

static struct error *check_ibs_latency(const struct pmu *pmu, unsigned int latency)
{
	if (!pmu__has_format(pmu, "ldlat"))
		return error__usage("this machine's IBS can't filter loads by latency; drop -l");
	if (latency % IBS_LATENCY_STEP || latency > IBS_LONGEST_LATENCY)
		return error__usage("IBS takes a latency that is a multiple of %d, up to %d",
				    IBS_LATENCY_STEP, IBS_LONGEST_LATENCY);
	return NULL;
}

static struct error *add_ibs(event_list *events, const struct event_sources *sources,
			     const struct pmu *pmu, const struct memory_options *options)
{
	const char *level = privilege(options);
	AUTO_STRBUF terms = { 0 };

	if (options->latency) {
		TRY(check_ibs_latency(pmu, options->latency));
		strbuf__printf(&terms, "ldlat=%u", options->latency);
	}
	if (*level) {
		if (!pmu__has_format(pmu, "swfilt"))
			return error__usage("this kernel's IBS can't filter by privilege; drop -%s",
					    level);
		strbuf__printf(&terms, "%sswfilt=1", terms.length ? "," : "");
	}

	AUTO_FREE char *text = xasprintf("%s/%s/%s", pmu->name, strbuf__text(&terms), level);

	TRY(add_events(events, sources, text, PERF_SAMPLE_WEIGHT));

	/* IBS refuses to leave out guests or the hypervisor, and so a fallback to ":u" too. */
	struct event *event = vector__last(events);

	event->attr.exclude_guest = false;
	event->attr.exclude_hv = false;
	event->has_privilege = true;
	return NULL;
}

struct error *memory_events__add(event_list *events, const struct event_sources *sources,
				 const struct memory_options *options)
{
	AUTO_PMUS pmus = { 0 };

	pmu_list__load(&pmus, sources);
	vector__for_each(pmu, &pmus) {
		if (!strcmp(pmu->name, "ibs_op"))
			TRY(add_ibs(events, sources, pmu, options));
		else if (pmu__has_alias(pmu, "mem-loads") && pmu__has_format(pmu, "ldlat"))
			TRY(add_intel(events, sources, pmu, options));
	}
	return NULL;
}
