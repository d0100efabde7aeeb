// SPDX-License-Identifier: GPL-2.0-only
#include "data/feature_writer.h"

#include <unistd.h>

#include "data/encode.h"

enum {
	STRING_UNIT = 64,      /* upstream counts on it to find the end of the CPU topology */
	USUAL_ATTR_SIZE = 128, /* Linux 6.1's, whose perf takes no other in pipe mode */
	COMPRESSION_ZSTD = 1,
};

u32 written_attr__size(const struct writer_options *options)
{
	u32 size = USUAL_ATTR_SIZE;

	for (size_t i = 0; i < options->event_count; i++) {
		const u8 *bytes = (const u8 *)options->events[i].attr;

		for (u32 at = size; at < sizeof(struct perf_event_attr); at++)
			if (bytes[at])
				size = (at | (sizeof(u64) - 1)) + 1;
	}
	return size;
}

void written_attr__add(struct strbuf *out, const struct written_event *event, u32 size)
{
	struct perf_event_attr attr = *event->attr;

	attr.size = size;
	strbuf__add(out, &attr, MIN(size, sizeof(attr)));
	strbuf__repeat(out, 0, size - MIN(size, sizeof(attr)));
}

static void add_string(struct strbuf *out, const char *text)
{
	size_t size = strlen(text) + 1;

	encode__u32(out, (u32)(size + -size % STRING_UNIT));
	encode__padded(out, text, size, STRING_UNIT);
}

static void add_strings(struct strbuf *out, const text_list *list)
{
	encode__u32(out, (u32)list->count);
	vector__for_each(text, list)
		add_string(out, *text);
}

static void add_file(struct strbuf *out, const char *text)
{
	encode__u64(out, strlen(text));
	strbuf__puts(out, text);
}

/* A tracepoint may be recorded twice, but has one format. */
static bool brings_format(const struct written_event *events, size_t index)
{
	if (!events[index].format)
		return false;
	for (size_t i = 0; i < index; i++)
		if (events[i].format && events[i].attr->config == events[index].attr->config)
			return false;
	return true;
}

static void add_tracing_preamble(struct strbuf *out, const struct writer_options *options)
{
	strbuf__puts(out, TRACING_DATA_MAGIC);
	encode__text(out, "0.6");
	strbuf__add(out, (u8[]){ __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, sizeof(long) }, 2);
	encode__u32(out, (u32)getpagesize());
	encode__text(out, "header_page");
	add_file(out, options->header_page ?: "");
	encode__text(out, "header_event");
	add_file(out, options->header_event ?: "");
}

static void add_tracing_data(struct strbuf *out, const struct writer_options *options)
{
	const char *kernel_strings = options->printk_formats ?: "";
	AUTO_STRBUF systems = { 0 };
	u32 count = 0;

	/* A system may be named again and again, so each format gets its own. */
	for (size_t i = 0; i < options->event_count; i++) {
		if (!brings_format(options->events, i))
			continue;
		encode__text(&systems, options->events[i].system);
		encode__u32(&systems, 1);
		add_file(&systems, options->events[i].format);
		count++;
	}
	if (!count)
		return;
	add_tracing_preamble(out, options);
	encode__u32(out, 0); /* ftrace's own formats */
	encode__u32(out, count);
	strbuf__add(out, systems.bytes, systems.length);
	encode__u32(out, 0); /* kernel symbols */
	encode__u32(out, (u32)strlen(kernel_strings));
	strbuf__puts(out, kernel_strings);
	encode__u64(out, 0); /* names of tasks */
}

static void add_build_ids(struct strbuf *out, const struct writer_options *options)
{
	vector__for_each(entry, &options->env->build_ids) {
		u8 field[BUILD_ID_FIELD_SIZE] = { [BUILD_ID_MAX] = entry->id.size };
		AUTO_STRBUF body = { 0 };

		memcpy(field, entry->id.bytes, BUILD_ID_MAX);
		encode__u32(&body, ID_UNKNOWN); /* the machine's pid: the host */
		strbuf__add(&body, field, sizeof(field));
		encode__text(&body, entry->path);
		encode__record(out, RECORD_HEADER_BUILD_ID, entry->cpumode | MISC_BUILD_ID_HAS_SIZE,
			       &body);
	}
}

static void add_cpu_count(struct strbuf *out, const struct writer_options *options)
{
	if (!options->env->cpus_available)
		return;
	encode__u32(out, options->env->cpus_available);
	encode__u32(out, options->env->cpus_online);
}

static void add_total_memory(struct strbuf *out, const struct writer_options *options)
{
	if (options->env->total_memory_kb)
		encode__u64(out, options->env->total_memory_kb);
}

static void add_command_line(struct strbuf *out, const struct writer_options *options)
{
	if (options->env->command_line.count)
		add_strings(out, &options->env->command_line);
}

static void add_event_descriptions(struct strbuf *out, const struct writer_options *options)
{
	u32 attr_size = written_attr__size(options);

	encode__u32(out, (u32)options->event_count);
	encode__u32(out, attr_size);
	for (size_t i = 0; i < options->event_count; i++) {
		const struct written_event *event = &options->events[i];

		written_attr__add(out, event, attr_size);
		encode__u32(out, (u32)event->id_count);
		add_string(out, event->name);
		encode__padded(out, event->ids, event->id_count * sizeof(u64), sizeof(u64));
	}
}

static void add_cpu_topology(struct strbuf *out, const struct writer_options *options)
{
	const struct env *env = options->env;

	if (!env->cpus.count)
		return;
	add_strings(out, &env->package_cpu_lists);
	add_strings(out, &env->core_cpu_lists);
	vector__for_each(cpu, &env->cpus) {
		encode__u32(out, cpu->core);

		/* Upstream refuses a package whose number is above the count of CPUs. */
		encode__u32(out, cpu->package > env->cpus.count ? ID_UNKNOWN : cpu->package);
	}

	/* Dies are not told apart. If left out, a record's padding would be taken for them. */
	encode__u32(out, 0);
	strbuf__repeat(out, 0, env->cpus.count * sizeof(u32));
}

static void add_numa_topology(struct strbuf *out, const struct writer_options *options)
{
	if (!options->env->numa_nodes.count)
		return;
	encode__u32(out, (u32)options->env->numa_nodes.count);
	vector__for_each(node, &options->env->numa_nodes) {
		encode__u32(out, node->node);
		encode__u64(out, node->total_kb);
		encode__u64(out, node->free_kb);
		add_string(out, node->cpu_list);
	}
}

static void add_pmu_mappings(struct strbuf *out, const struct writer_options *options)
{
	if (!options->env->pmus.count)
		return;
	encode__u32(out, (u32)options->env->pmus.count);
	vector__for_each(pmu, &options->env->pmus) {
		encode__u32(out, pmu->type);
		add_string(out, pmu->name);
	}
}

static void add_groups(struct strbuf *out, const struct writer_options *options)
{
	AUTO_STRBUF groups = { 0 };
	u32 count = 0;

	for (u32 first = 0, end; first < options->event_count; first = end) {
		end = first + 1;
		while (end < options->event_count && options->events[end].leader == first)
			end++;
		if (end - first == 1)
			continue;
		add_string(&groups, options->events[first].group_name ?: ANONYMOUS_GROUP);
		encode__u32(&groups, first);
		encode__u32(&groups, end - first);
		count++;
	}
	if (!count)
		return;
	encode__u32(out, count);
	strbuf__add(out, groups.bytes, groups.length);
}

static void add_node_memory(struct strbuf *out, const struct env *env, u32 node)
{
	u64 size = env->memory_block_size;
	u64 blocks = 0;

	vector__for_each(range, &env->memory_ranges)
		if (range->node == node)
			blocks = MAX(blocks, range->end / size);

	size_t words = blocks / 64 + 1;
	AUTO_FREE u64 *bitmap = xcalloc(words, sizeof(u64));

	vector__for_each(range, &env->memory_ranges) {
		if (range->node != node)
			continue;
		for (u64 block = range->start / size; block < range->end / size; block++)
			bitmap[block / 64] |= 1ULL << block % 64;
	}
	encode__u64(out, node);
	encode__u64(out, words * 64); /* the number of blocks, which the bitmap repeats */
	encode__u64(out, words * 64);
	strbuf__add(out, bitmap, words * sizeof(u64));
}

static void add_memory_topology(struct strbuf *out, const struct writer_options *options)
{
	const struct env *env = options->env;

	if (!env->memory_block_size || !env->numa_nodes.count)
		return;
	encode__u64(out, 1); /* the version */
	encode__u64(out, env->memory_block_size);
	encode__u64(out, env->numa_nodes.count);
	vector__for_each(node, &env->numa_nodes)
		add_node_memory(out, env, node->node);
}

static void add_compression(struct strbuf *out, const struct writer_options *options)
{
	if (!options->compression_level)
		return;
	encode__u32(out, 0); /* the version */
	encode__u32(out, COMPRESSION_ZSTD);
	encode__u32(out,
		    (u32)MAX(options->compression_level, 1)); /* zstd's fast levels are negative */
	encode__u32(out, 0); /* the ratio, which is only for show */
	encode__u32(out, EXPANSION_BUFFER_SIZE);
}

static void add_clock_resolution(struct strbuf *out, const struct writer_options *options)
{
	if (options->env->clock.resolution_ns)
		encode__u64(out, options->env->clock.resolution_ns);
}

static void add_clock_data(struct strbuf *out, const struct writer_options *options)
{
	const struct env_clock *clock = &options->env->clock;

	if (!clock->resolution_ns)
		return;
	encode__u32(out, 1); /* the version */
	encode__u32(out, clock->id);
	encode__u64(out, clock->wall_ns);
	encode__u64(out, clock->clock_ns);
}

static void add_control_run(struct strbuf *out, const struct writer_options *options)
{
	if (options->env->control_run.outcome != CONTROL_NOT_RUN)
		strbuf__add(out, &options->env->control_run, sizeof(options->env->control_run));
}

static void add_omissions(struct strbuf *out, const struct writer_options *options)
{
	vector__for_each(omission, &options->env->omissions) {
		encode__u32(out, omission->reason);
		encode__u32(out, omission->pid);
		add_string(out, omission->name);
	}
}

#define STRING(member) .string_offset = offsetof(struct env, member)

static const struct feature_maker {
	enum feature feature;
	void (*add)(struct strbuf *out, const struct writer_options *options);
	size_t string_offset; /* in place of a function: where in the env a lone string is */
} makers[] = {
	{ FEATURE_TRACING_DATA, .add = add_tracing_data },
	{ FEATURE_BUILD_ID, .add = add_build_ids },
	{ FEATURE_HOSTNAME, STRING(hostname) },
	{ FEATURE_OS_RELEASE, STRING(os_release) },
	{ FEATURE_VERSION, STRING(version) },
	{ FEATURE_ARCH, STRING(arch) },
	{ FEATURE_CPU_COUNT, .add = add_cpu_count },
	{ FEATURE_CPU_DESCRIPTION, STRING(cpu_description) },
	{ FEATURE_CPUID, STRING(cpuid) },
	{ FEATURE_TOTAL_MEMORY, .add = add_total_memory },
	{ FEATURE_COMMAND_LINE, .add = add_command_line },
	{ FEATURE_EVENT_DESCRIPTIONS, .add = add_event_descriptions },
	{ FEATURE_CPU_TOPOLOGY, .add = add_cpu_topology },
	{ FEATURE_NUMA_TOPOLOGY, .add = add_numa_topology },
	{ FEATURE_PMU_MAPPINGS, .add = add_pmu_mappings },
	{ FEATURE_GROUPS, .add = add_groups },
	{ FEATURE_MEMORY_TOPOLOGY, .add = add_memory_topology },
	{ FEATURE_CLOCK_RESOLUTION, .add = add_clock_resolution },
	{ FEATURE_COMPRESSED, .add = add_compression },
	{ FEATURE_CLOCK_DATA, .add = add_clock_data },
	{ FEATURE_CONTROL_RUN, .add = add_control_run },
	{ FEATURE_OMISSIONS, .add = add_omissions },
};

static void add_lone_string(struct strbuf *out, const struct env *env, size_t offset)
{
	const char *text = *(const char *const *)((const char *)env + offset);

	if (text)
		add_string(out, text);
}

feature_sections feature_sections__make(const struct writer_options *options)
{
	feature_sections sections = { 0 };

	for (const struct feature_maker *maker = makers; maker < makers + ARRAY_SIZE(makers);
	     maker++) {
		struct feature_section section = { .feature = maker->feature };

		if (maker->add)
			maker->add(&section.bytes, options);
		else
			add_lone_string(&section.bytes, options->env, maker->string_offset);
		if (section.bytes.length || section.feature == FEATURE_BUILD_ID)
			vector__push(&sections, section);
	}
	return sections;
}

void feature_sections__exit(feature_sections *sections)
{
	vector__for_each(section, sections)
		strbuf__exit(&section->bytes);
	vector__exit(sections);
}
