// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/one_cpu.h"

#include <sched.h>

#include "record/clock.h"
#include "record/kernel_files.h"

enum {
	PAUSE_BEFORE_NS = 1000000,
	PAUSE_AFTER_NS = 10000000, /* new threads inherit the CPU, but may choose another */
};

static struct error *add_events(void *state UNUSED, event_list *events UNUSED,
				const struct record_settings *settings UNUSED,
				struct notes *notes UNUSED)
{
	return NULL;
}

static void list_descendants(pid_t pid, pid_list *tids)
{
	AUTO_FREE pid_list processes = { 0 };

	vector__push(&processes, pid);
	for (size_t i = 0; i < processes.count; i++) {
		procfs__add_threads(tids, processes.items[i]);
		procfs__add_children(&processes, processes.items[i]);
	}
}

static bool is_runnable(pid_t tid)
{
	AUTO_FREE char *status = kernel_file__read("/proc/%d/task/%d/stat", tid, tid);
	const char *after_name = strrchr(status ?: "", ')');

	return after_name && !strncmp(after_name, ") R", strlen(") R"));
}

/* A shell and the program that it has just started both run for a moment, before any thread. */
static bool runs_in_parallel(struct one_cpu *state, const pid_list *tids)
{
	size_t count = 0;

	for (size_t i = 0; i < tids->count && count < 2; i++)
		count += is_runnable(tids->items[i]);
	state->parallel_looks = count > 1 ? state->parallel_looks + 1 : 0;
	return state->parallel_looks > 1;
}

/* The recorder moves to the other CPUs. */
static void choose_cpu(struct one_cpu *state)
{
	cpu_set_t others;

	state->cpu = MAX(sched_getcpu(), 0);
	state->is_pinning = true;
	if (sched_getaffinity(0, sizeof(others), &others))
		return;
	CPU_CLR(state->cpu, &others);
	sched_setaffinity(0, sizeof(others), &others);
}

static u64 pin_threads(void *given, const struct source_context *context, bool is_last)
{
	struct one_cpu *state = given;
	pid_t command = context->threads->items[0];
	u64 now = clock__read(CLOCK_MONOTONIC);
	AUTO_FREE pid_list tids = { 0 };
	cpu_set_t one;

	if (is_last || state->has_timed_out)
		return UINT64_MAX;
	state->start_ns = state->start_ns ?: now;
	state->has_timed_out = now - state->start_ns > state->longest_ns;
	list_descendants(command, &tids);
	if (!state->is_pinning && runs_in_parallel(state, &tids))
		choose_cpu(state);

	CPU_ZERO(&one);
	CPU_SET(state->cpu, &one);
	vector__for_each(tid, &tids) {
		if (state->has_timed_out)
			kill(*tid, SIGTERM);
		else if (state->is_pinning)
			sched_setaffinity(*tid, sizeof(one), &one);
	}
	return state->is_pinning ? PAUSE_AFTER_NS : PAUSE_BEFORE_NS;
}

struct record_source one_cpu_source(struct one_cpu *state)
{
	return (struct record_source){ state, .add_events = add_events, .poll = pin_threads };
}
