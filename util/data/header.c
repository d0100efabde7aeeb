// SPDX-License-Identifier: GPL-2.0-only
/* Interprets what was gathered: which parser a feature has, and what an event is called. */
#include "data/header.h"

#include <event-parse.h>

#include "data/event_names.h"
#include "data/evlist.h"
#include "data/feature.h"

void header__exit(struct header *header)
{
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		strbuf__exit(&header->features[i]);
	name_by_number__exit(&header->tracepoint_names);
	name_by_number__exit(&header->updated_names);
}

/* A description belongs to the event that has its first id, or else to the one in its place. */
static void feature__event_descriptions(struct perf_data *data, struct cursor *section)
{
	struct evlist *evlist = &data->evlist;
	u32 count = cursor__u32(section);
	u32 attr_size = cursor__u32(section);

	for (u32 i = 0; i < count; i++) {
		cursor__bytes(section, attr_size);

		u64 id_count = cursor__u32(section);
		const char *name = feature__string(data, section);
		struct cursor ids = cursor__slice(section, id_count * sizeof(u64));

		if (section->overrun)
			return;
		if (id_count && evlist__rename(evlist, cursor__u64(&ids), name))
			continue;
		if (count == evlist->evsels.count)
			evsel__rename(evlist->evsels.items[i], name);
	}
}

static void feature__groups(struct perf_data *data, struct cursor *section)
{
	struct evsel **evsels = data->evlist.evsels.items;
	u64 first_free = 0;

	for (u32 count = cursor__u32(section); count; count--) {
		const char *name = feature__string(data, section);
		u64 first = cursor__u32(section);
		u32 size = cursor__u32(section);

		section->overrun |=
			!size || first < first_free || first + size > data->evlist.evsels.count;
		if (section->overrun)
			return;

		first_free = first + size;
		for (u64 i = first + 1; i < first_free; i++)
			evsels[i]->leader = evsels[first];
		evsels[first]->group_size = size;
		if (*name && strcmp(name, ANONYMOUS_GROUP) != 0)
			evsels[first]->group_name = xstrdup(name);
	}
}

struct feature_parser {
	const char *title;
	void (*parse)(struct perf_data *data, struct cursor *section);
	size_t string_offset; /* in place of a parser: where in the env a lone string goes */
};

#define STRING(member) .string_offset = offsetof(struct env, member)

static const struct feature_parser parsers[] = {
	[FEATURE_TRACING_DATA] = { "tracepoint formats", .parse = feature__tracing_data },
	[FEATURE_BUILD_ID] = { "build ids", .parse = feature__build_ids },
	[FEATURE_HOSTNAME] = { "host name", STRING(hostname) },
	[FEATURE_OS_RELEASE] = { "kernel release", STRING(os_release) },
	[FEATURE_VERSION] = { "recorder version", STRING(version) },
	[FEATURE_ARCH] = { "architecture", STRING(arch) },
	[FEATURE_CPU_COUNT] = { "CPU count", .parse = feature__cpu_count },
	[FEATURE_CPU_DESCRIPTION] = { "CPU description", STRING(cpu_description) },
	[FEATURE_CPUID] = { "CPU id", STRING(cpuid) },
	[FEATURE_TOTAL_MEMORY] = { "memory size", .parse = feature__total_memory },
	[FEATURE_COMMAND_LINE] = { "command line", .parse = feature__command_line },
	[FEATURE_EVENT_DESCRIPTIONS] = { "event names", .parse = feature__event_descriptions },
	[FEATURE_NUMA_TOPOLOGY] = { "NUMA nodes", .parse = feature__numa_topology },
	[FEATURE_PMU_MAPPINGS] = { "PMU names", .parse = feature__pmu_mappings },
	[FEATURE_GROUPS] = { "event groups", .parse = feature__groups },
	[FEATURE_CACHES] = { "caches", .parse = feature__caches },
	[FEATURE_MEMORY_TOPOLOGY] = { "memory blocks", .parse = feature__memory_topology },
	[FEATURE_CACHE_LINE_SIZE] = { "cache line size", .parse = feature__cache_line_size },
	[FEATURE_CONTROL_RUN] = { "control run", .parse = feature__control_run },
	[FEATURE_OMISSIONS] = { "omitted processes", .parse = feature__omissions },
};

bool header__wants(u64 feature)
{
	return feature < ARRAY_SIZE(parsers) && parsers[feature].title;
}

static void parse_feature(struct header *header, const struct feature_parser *parser,
			  const struct strbuf *bytes)
{
	struct perf_data *data = header->data;
	struct cursor section = cursor__over(strbuf__text(bytes), bytes->length, data->swapped);

	if (parser->parse) {
		parser->parse(data, &section);
	} else {
		const char *text = feature__string(data, &section);

		*(const char **)((char *)&data->env + parser->string_offset) = *text ? text : NULL;
	}
	if (section.overrun)
		notes__warn(header->notes, "%s: the section with its %s is damaged", data->path,
			    parser->title);
}

static const char *look_up(const struct name_by_number *names, u64 number)
{
	const char *const *name = name_by_number__find(names, number);

	return name && **name ? *name : NULL;
}

static char *make_name(const struct header *header, const struct name_by_number *pmus,
		       const struct evsel *evsel)
{
	const char *listed = look_up(&header->tracepoint_names, evsel->attr.config);
	struct strbuf name = { 0 };

	if (evsel->tracepoint)
		return xasprintf("%s:%s", evsel->tracepoint->system, evsel->tracepoint->name);
	if (evsel->attr.type == PERF_TYPE_TRACEPOINT && listed)
		return xstrdup(listed);
	event_name__add(&name, &evsel->attr, look_up(pmus, evsel->attr.type));
	return name.bytes;
}

static void name_events(const struct header *header)
{
	GUARD(name_by_number__exit) struct name_by_number pmus = { 0 };
	struct perf_data *data = header->data;

	map__for_each(update, &header->updated_names)
		evlist__rename(&data->evlist, update->key, update->value);
	vector__for_each(pmu, &data->env.pmus)
		*name_by_number__at(&pmus, pmu->type) = pmu->name;
	vector__for_each(evsel, &data->evlist.evsels)
		if (!(*evsel)->name)
			(*evsel)->name = make_name(header, &pmus, *evsel);
}

void header__apply(struct header *header)
{
	for (size_t feature = 0; feature < ARRAY_SIZE(parsers); feature++)
		if (header->features[feature].length)
			parse_feature(header, &parsers[feature], &header->features[feature]);
	name_events(header);
}
