// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/stack_sampling.h"

#include <sys/resource.h>

#include "base/parallel.h"
#include "record/clock.h"
#include "record/kernel_files.h"

enum {
	/* What a sample costs the program and the recorder together. */
	SAMPLE_COST_NS = 3000,
	BYTES_PER_NS = 2,
	SWITCH_COST_NS =
		2500, /* to start or stop the timer, which a virtual machine's host must do */

	/* The allowance, in percent of one CPU. */
	ALLOWANCE_PER_BUSY_CPU = 1,
	ALLOWANCE_WITH_FREE_CPU = 12,

	WINDOW_NS = 2000000, /* the allowance with which the events are switched on again */
	LARGEST_BALANCE_NS = 20000000, /* which a short burst may use up */
	LOAD_INTERVAL_NS = 100000000,

	/* A ring of usual size fills in some milliseconds, so the recorder must be quick to wake.
	 */
	WAKEUP_BYTES = 512 << 10,
	RECORDER_NICENESS = -10,
};

struct stack_sampling {
	const event_list *events;
	bool is_off;
	u64 on_since, on_until; /* the latest window; its records are read later */
	s64 balance_ns;
	u64 balance_time;
	u64 allowance; /* in percent */

	u64 load_since, idle_ns; /* the machine's idle time up to then */
};

static struct error *add_events(void *state, event_list *events,
				const struct record_settings *settings UNUSED,
				struct notes *notes UNUSED)
{
	((struct stack_sampling *)state)->events = events;
	vector__for_each(event, events) {
		event->attr.watermark = 1;
		event->attr.wakeup_watermark = WAKEUP_BYTES;
	}
	return NULL;
}

/* It is the second number of /proc/uptime, in seconds. */
static u64 read_idle_ns(void)
{
	AUTO_FREE char *text = kernel_file__read("/proc/uptime");
	const char *idle = strchr(text ?: "", ' ');

	return idle ? (u64)(strtod(idle, NULL) * NS_PER_SECOND) : 0;
}

/* The command has been forked by now, and so keeps its own priority. */
static void start(void *state, const struct source_context *context UNUSED)
{
	struct stack_sampling *sampling = state;

	setpriority(PRIO_PROCESS, 0, RECORDER_NICENESS);
	sampling->balance_ns = LARGEST_BALANCE_NS;
	sampling->on_until = UINT64_MAX;
	sampling->allowance = ALLOWANCE_WITH_FREE_CPU;
	sampling->idle_ns = read_idle_ns();
	sampling->balance_time = sampling->load_since = clock__read(CLOCK_MONOTONIC);
}

static void see_record(void *state, const struct record *record, const struct stamp *stamp)
{
	struct stack_sampling *sampling = state;

	if (record->type == PERF_RECORD_SAMPLE &&
	    sampling->events->items[stamp->evsel->index].is_optional)
		sampling->balance_ns -= SAMPLE_COST_NS + record->size / BYTES_PER_NS;
	else if (record->type == PERF_RECORD_SWITCH && stamp->time > sampling->on_since &&
		 stamp->time < sampling->on_until)
		sampling->balance_ns -= SWITCH_COST_NS;
}

static void update_allowance(struct stack_sampling *sampling, u64 now)
{
	u64 elapsed = now - sampling->load_since, cpus = parallel__cpus();

	if (elapsed < LOAD_INTERVAL_NS)
		return;

	/* A server's clients are not recorded, but may well use up the other CPUs. */
	u64 idle_ns = read_idle_ns();
	bool has_free_cpu =
		idle_ns - sampling->idle_ns >= elapsed * MIN(cpus, 3) / 2 - elapsed / 10;

	sampling->allowance = MIN(has_free_cpu ? UINT64_MAX : cpus * ALLOWANCE_PER_BUSY_CPU,
				  (u64)ALLOWANCE_WITH_FREE_CPU);
	sampling->load_since = now;
	sampling->idle_ns = idle_ns;
}

/* On many threads and CPUs, switching takes long itself, and so is paid for too. */
static void switch_events(struct stack_sampling *sampling, const struct open_events *opened)
{
	u64 before = clock__read(CLOCK_THREAD_CPUTIME_ID);

	sampling->is_off = !sampling->is_off;
	sampling->on_until = sampling->is_off ? clock__read(SHARED_CLOCK) : UINT64_MAX;
	sampling->on_since = sampling->is_off ? sampling->on_since : clock__read(SHARED_CLOCK);
	for (u32 i = 0; i < sampling->events->count; i++) {
		if (sampling->events->items[i].is_optional)
			open_events__switch(opened, i, !sampling->is_off);
	}
	if (sampling->is_off)
		sampling->balance_ns -= 2 * (s64)(clock__read(CLOCK_THREAD_CPUTIME_ID) - before);
}

static u64 poll_balance(void *state, const struct source_context *context, bool is_last)
{
	struct stack_sampling *sampling = state;
	u64 now = clock__read(CLOCK_MONOTONIC);

	update_allowance(sampling, now);
	sampling->balance_ns += (s64)((now - sampling->balance_time) * sampling->allowance / 100);
	sampling->balance_ns = MIN(sampling->balance_ns, LARGEST_BALANCE_NS);
	sampling->balance_time = now;
	if (!is_last &&
	    (sampling->is_off ? sampling->balance_ns >= WINDOW_NS : sampling->balance_ns < 0))
		switch_events(sampling, context->events);
	if (!sampling->is_off)
		return UINT64_MAX;
	return (u64)MAX(WINDOW_NS - sampling->balance_ns, 0) * 100 / sampling->allowance;
}

struct record_source stack_sampling_source(void)
{
	return (struct record_source){
		.state = xcalloc(1, sizeof(struct stack_sampling)),
		.add_events = add_events,
		.start = start,
		.see_record = see_record,
		.poll = poll_balance,
		.release = free,
	};
}
