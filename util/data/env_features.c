// SPDX-License-Identifier: GPL-2.0-only
/* Parses the feature sections that describe the recorded machine. */
#include "data/feature.h"

enum {
	SMALLEST_CACHE_LINE = 16,
	LARGEST_CACHE_LINE = 4096,
};

const char *feature__text(struct perf_data *data, struct cursor text)
{
	return arena__copy(&data->env.arena, text.at,
			   strnlen((const char *)text.at, cursor__left(&text)));
}

const char *feature__string(struct perf_data *data, struct cursor *section)
{
	return feature__text(data, cursor__slice(section, cursor__u32(section)));
}

void feature__build_ids(struct perf_data *data, struct cursor *section)
{
	while (cursor__left(section)) {
		cursor__u32(section); /* the type, which not every recorder sets */

		u16 misc = cursor__u16(section);
		u64 size = cursor__u16(section);
		struct cursor body =
			cursor__slice(section, size - sizeof(struct perf_event_header));

		cursor__u32(&body); /* the machine's pid */

		const u8 *id = cursor__bytes(&body, BUILD_ID_FIELD_SIZE);

		if (!id) {
			section->overrun = true;
			return;
		}

		struct env_build_id entry = {
			.path = feature__text(data, body),
			.id = build_id__from(id, misc & MISC_BUILD_ID_HAS_SIZE ? id[BUILD_ID_MAX]
									       : BUILD_ID_MAX),
			.cpumode = misc & PERF_RECORD_MISC_CPUMODE_MASK,
		};

		vector__push(&data->env.build_ids, entry);
	}
}

void feature__cpu_count(struct perf_data *data, struct cursor *section)
{
	data->env.cpus_available = cursor__u32(section);
	data->env.cpus_online = cursor__u32(section);
}

void feature__total_memory(struct perf_data *data, struct cursor *section)
{
	data->env.total_memory_kb = cursor__u64(section);
}

void feature__command_line(struct perf_data *data, struct cursor *section)
{
	for (u32 count = cursor__u32(section); count; count--) {
		const char *word = feature__string(data, section);

		if (section->overrun)
			return;
		vector__push(&data->env.command_line, word);
	}
}

void feature__numa_topology(struct perf_data *data, struct cursor *section)
{
	for (u32 count = cursor__u32(section); count; count--) {
		struct env_numa_node node = { .node = cursor__u32(section) };

		node.total_kb = cursor__u64(section);
		node.free_kb = cursor__u64(section);
		node.cpu_list = feature__string(data, section);
		if (section->overrun)
			return;
		env__add_numa_node(&data->env, node);
	}
}

/* Each node has a bitmap of the equal blocks of physical memory that belong to it. */
void feature__memory_topology(struct perf_data *data, struct cursor *section)
{
	if (cursor__u64(section) != 1) /* the version */
		return;

	data->env.memory_block_size = cursor__u64(section);
	for (u64 count = cursor__u64(section); count && !section->overrun; count--) {
		u32 node = (u32)cursor__u64(section);

		cursor__u64(section); /* the number of blocks, which the bitmap repeats */

		u64 blocks = cursor__u64(section);

		for (u64 base = 0; base < blocks && !section->overrun; base += 64)
			for (u64 bits = cursor__u64(section); bits; bits &= bits - 1)
				env__add_memory_block(&data->env, node,
						      base + (u64)__builtin_ctzll(bits));
	}
	env__sort_memory(&data->env);
}

void feature__pmu_mappings(struct perf_data *data, struct cursor *section)
{
	for (u32 count = cursor__u32(section); count; count--) {
		struct env_pmu pmu = { .type = cursor__u32(section) };

		pmu.name = feature__string(data, section);
		if (section->overrun)
			return;
		vector__push(&data->env.pmus, pmu);
	}
}

/* Others mask addresses with the size, so one that no cache has stays unknown. */
void feature__cache_line_size(struct perf_data *data, struct cursor *section)
{
	u32 size = cursor__u32(section);

	if (size >= SMALLEST_CACHE_LINE && size <= LARGEST_CACHE_LINE && !(size & (size - 1)))
		data->env.cache_line_size = size;
}

/* All we take is the line size of the first cache, which is one of the first level. */
void feature__caches(struct perf_data *data, struct cursor *section)
{
	u32 version = cursor__u32(section);
	u32 count = cursor__u32(section);

	if (version != 1 || !count)
		return;
	cursor__u32(section); /* its level */
	feature__cache_line_size(data, section);
}

static struct run_totals read_run_totals(struct cursor *section)
{
	struct run_totals totals = { .cpu_ns = cursor__u64(section) };

	totals.wall_ns = cursor__u64(section);
	totals.context_switches = cursor__u64(section);
	totals.samples = cursor__u64(section);
	totals.spinning_samples = cursor__u64(section);
	return totals;
}

void feature__control_run(struct perf_data *data, struct cursor *section)
{
	struct control_run control = { .outcome = cursor__u64(section) };

	control.parallel = read_run_totals(section);
	control.serial = read_run_totals(section);
	if (!section->overrun && control.outcome < CONTROL_OUTCOMES)
		data->env.control_run = control;
}

void feature__omissions(struct perf_data *data, struct cursor *section)
{
	while (cursor__left(section)) {
		u32 reason = cursor__u32(section), pid = cursor__u32(section);
		const char *name = feature__string(data, section);

		if (section->overrun)
			return;
		if (reason < OMISSION_REASONS)
			env__add_omission(&data->env, reason, pid, name);
	}
}
