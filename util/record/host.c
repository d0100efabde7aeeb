// SPDX-License-Identifier: GPL-2.0-only
#include "record/host.h"

#include <ctype.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/str.h"
#include "data/format.h"
#include "record/kernel_files.h"

#define CPUS "/sys/devices/system/cpu"
#define NODES "/sys/devices/system/node"
#define PMUS "/sys/bus/event_source/devices"

enum {
	FIRST_CPU_INFO_SIZE = 1024
};

typedef VECTOR(u32) number_list;

/* Takes what kernel_file__read() gave, and returns it or "", for as long as @env lasts. */
static const char *keep(struct env *env, char *text)
{
	AUTO_FREE char *taken = text;

	return arena__strdup(&env->arena, taken ?: "");
}

#define READ_TEXT(env, ...) keep(env, kernel_file__read(__VA_ARGS__))

static u32 parse_id(const char *text)
{
	return isdigit((u8)*text) ? (u32)strtoul(text, NULL, 10) : ID_UNKNOWN;
}

static int compare_numbers(const void *first, const void *second)
{
	return COMPARE(*(const u32 *)first, *(const u32 *)second);
}

/* The numbers of the entries such as "node3", ascending. Names alone are read, which is quick. */
static void list_numbered(number_list *numbers, const char *folder, const char *prefix)
{
	AUTO_FREE char *pattern = xasprintf("%s[0-9]*", prefix);
	AUTO_NAMES names = { 0 };

	name_list__add_directory(&names, folder, pattern);
	vector__for_each(name, &names)
		vector__push(numbers, parse_id(*name + strlen(prefix)));
	vector__sort(numbers, compare_numbers);
}

static void describe_system(struct env *env)
{
	struct utsname names;
	struct sysinfo system;

	env->version = "perfline " PERFLINE_VERSION;
	if (!uname(&names)) {
		env->hostname = arena__strdup(&env->arena, names.nodename);
		env->os_release = arena__strdup(&env->arena, names.release);
		env->arch = arena__strdup(&env->arena, names.machine);
	}
	if (!sysinfo(&system))
		env->total_memory_kb = (u64)system.totalram * system.mem_unit / 1024;
}

/* The value in a line such as "model\t\t: 85", or NULL. */
static const char *cpu_info_value(struct env *env, const char *info, const char *key)
{
	for (const char *at = info; (at = strstr(at, key)); at++) {
		const char *rest = at + strlen(key);

		rest += strspn(rest, "\t ");
		if (at > info && at[-1] == '\n' && str__starts_with(rest, ": "))
			return arena__copy(&env->arena, rest + 2, strcspn(rest + 2, "\n"));
	}
	return NULL;
}

/* The kernel makes /proc/cpuinfo as it is read, and the first CPU's part is enough. */
void host__describe_processor(struct env *env)
{
	char info[FIRST_CPU_INFO_SIZE + 1] = "";
	AUTO_CLOSE int fd = -1;

	error__free(file__open_regular("/proc/cpuinfo", &fd));
	if (fd < 0 || file__read_at(fd, info, FIRST_CPU_INFO_SIZE, 0) < 0)
		return;

	const char *vendor = cpu_info_value(env, info, "vendor_id");
	const char *family = cpu_info_value(env, info, "cpu family");
	const char *model = cpu_info_value(env, info, "model");
	const char *stepping = cpu_info_value(env, info, "stepping");
	const char *arm_id = READ_TEXT(env, CPUS "/cpu0/regs/identification/midr_el1");

	env->cpu_description = cpu_info_value(env, info, "model name");
	if (vendor && family && model && stepping)
		env->cpuid =
			arena__printf(&env->arena, "%s,%s,%s,%s", vendor, family, model, stepping);
	else if (*arm_id)
		env->cpuid = arm_id;
}

/* All the CPUs in a list have that same list, so it is kept for the first. */
static void add_siblings(struct env *env, text_list *lists, u32 cpu, const char *file)
{
	const char *list = READ_TEXT(env, CPUS "/cpu%u/topology/%s", cpu, file);

	if (parse_id(list) == cpu)
		vector__push(lists, list);
}

static void describe_cpus(struct env *env)
{
	AUTO_FREE number_list cpus = { 0 };

	list_numbered(&cpus, CPUS, "cpu");
	env->cpus_online = (u32)get_nprocs();
	env->cpus_available = cpus.count ? *vector__last(&cpus) + 1 : env->cpus_online;
	env->cache_line_size = (u32)strtoul(
		READ_TEXT(env, CPUS "/cpu0/cache/index0/coherency_line_size"), NULL, 10);
	for (u32 cpu = 0; cpu < env->cpus_available; cpu++) {
		struct env_cpu place = {
			.core = parse_id(READ_TEXT(env, CPUS "/cpu%u/topology/core_id", cpu)),
			.package = parse_id(
				READ_TEXT(env, CPUS "/cpu%u/topology/physical_package_id", cpu)),
		};

		vector__push(&env->cpus, place);
		add_siblings(env, &env->package_cpu_lists, cpu, "core_siblings_list");
		add_siblings(env, &env->core_cpu_lists, cpu, "thread_siblings_list");
	}
}

static void describe_node(struct env *env, u32 number)
{
	AUTO_FREE char *folder = xasprintf(NODES "/node%u", number);
	AUTO_FREE number_list blocks = { 0 };
	const char *memory = READ_TEXT(env, "%s/meminfo", folder);
	struct env_numa_node node = {
		.node = number,
		.total_kb = str__number_after(memory, "MemTotal:"),
		.free_kb = str__number_after(memory, "MemFree:"),
		.cpu_list = READ_TEXT(env, "%s/cpulist", folder),
	};

	env__add_numa_node(env, node);
	if (env->memory_block_size)
		list_numbered(&blocks, folder, "memory");
	vector__for_each(block, &blocks)
		env__add_memory_block(env, number, *block);
}

static void describe_nodes(struct env *env)
{
	AUTO_FREE number_list nodes = { 0 };

	env->memory_block_size =
		strtoull(READ_TEXT(env, "/sys/devices/system/memory/block_size_bytes"), NULL, 16);
	list_numbered(&nodes, NODES, "node");
	vector__for_each(node, &nodes)
		describe_node(env, *node);
	env__sort_memory(env);
}

static void describe_pmus(struct env *env)
{
	AUTO_NAMES names = { 0 };

	name_list__add_directory(&names, PMUS, "*");
	vector__for_each(name, &names) {
		u32 type = parse_id(READ_TEXT(env, PMUS "/%s/type", *name));

		if (type != ID_UNKNOWN)
			vector__push(&env->pmus,
				     (struct env_pmu){ type, arena__strdup(&env->arena, *name) });
	}
}

void host__describe(struct env *env)
{
	describe_system(env);
	host__describe_processor(env);
	describe_cpus(env);
	describe_nodes(env);
	describe_pmus(env);
}
