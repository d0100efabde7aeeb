// SPDX-License-Identifier: GPL-2.0-only
/*
 * Describes the machine and the command that made a recording. A member that the recording lacks is
 * NULL, 0 or empty.
 */
#pragma once

#include "base/arena.h"
#include "base/build_id.h"
#include "base/notes.h"
#include "base/ranges.h"
#include "base/vector.h"
#include "data/c2c_events.h"

struct env_build_id {
	const char *path;
	struct build_id id;
	u8 cpumode; /* PERF_RECORD_MISC_USER and so on */
};

struct env_numa_node {
	u32 node;
	u64 total_kb, free_kb;
	const char *cpu_list; /* "0-3,8" */
	range_list cpus;      /* the same, as numbers */
};

/* Physical addresses that belong to a node. */
struct env_memory_range {
	u64 start, end;
	u32 node;
};

/* Both are ID_UNKNOWN for a CPU that is offline. */
struct env_cpu {
	u32 core, package;
};

typedef VECTOR(const char *) text_list;

struct env_pmu {
	u32 type;
	const char *name;
};

/* The events' clock, and one moment by that clock and by the calendar's. */
struct env_clock {
	u32 id;
	u64 resolution_ns; /* 0 if the events use the kernel's default clock */
	u64 wall_ns, clock_ns;
};

/* Why a process of the program was not recorded to its end. Recordings store these numbers. */
enum omission_reason {
	OMITTED_PRIVILEGED,   /* it executed a setuid program, or one that the user may not read */
	OMITTED_LEFT_RUNNING, /* it outlived the command, as a daemon does */
	OMITTED_REFUSED,      /* it descends from a process of -p, but is another user's */
	OMISSION_REASONS,
};

struct env_omission {
	enum omission_reason reason;
	u32 pid;
	const char *name;
	const char *text; /* says all that, in a clause */
};

struct env {
	const char *hostname, *os_release, *version, *arch, *cpu_description, *cpuid;
	u32 cpus_available, cpus_online;
	u32 cache_line_size;
	u64 total_memory_kb;
	u64 memory_block_size; /* of which memory ranges are multiples */
	text_list command_line;
	VECTOR(struct env_build_id) build_ids;
	VECTOR(struct env_numa_node) numa_nodes;
	VECTOR(struct env_memory_range) memory_ranges; /* ascending */
	VECTOR(struct env_pmu) pmus;
	struct control_run control_run;
	VECTOR(struct env_omission) omissions;

	/* These are written for upstream's sake, and not read back. */
	struct env_clock clock;
	VECTOR(struct env_cpu) cpus;
	text_list package_cpu_lists, core_cpu_lists;

	struct arena arena;
};

void env__exit(struct env *env);

/*
 * Whether the processor is an AMD Zen 3. The kernel never marks its memory samples as HITM, so they
 * can't show that a cache line is shared.
 */
bool env__is_zen3(const struct env *env);

/* It keeps a copy of @name. */
void env__add_omission(struct env *env, enum omission_reason reason, u32 pid, const char *name);

/* Returns why the recording does not show the whole program, or NULL if nothing was omitted. */
static inline const char *env__doubt(const struct env *env)
{
	return env->omissions.count ? env->omissions.items->text : NULL;
}

/* Warns once for each reason, and says how to record such a process. */
void env__warn_of_omissions(const struct env *env, struct notes *notes);

/* Adds @node, with the ranges of its list of CPUs. */
void env__add_numa_node(struct env *env, struct env_numa_node node);

/* Blocks that are added in order are joined. Sort the ranges after the last. */
void env__add_memory_block(struct env *env, u32 node, u64 block);
void env__sort_memory(struct env *env);
