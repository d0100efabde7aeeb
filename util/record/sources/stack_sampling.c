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

	/* The allowance, in percent of one CPU. */
	ALLOWANCE_PER_BUSY_CPU = 2,
	ALLOWANCE_WITH_FREE_CPU = 25,

	WINDOW_NS = 3000000, /* the allowance with which the events are switched on again */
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
	s64 balance_ns;
	u64 balance_time;
	u64 allowance; /* in percent */

	u64 idle_ns;		    /* the machine's, up to `load_since` */
	u64 load_since, program_ns; /* the program's CPU time since then, by its timer samples */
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
	sampling->allowance = ALLOWANCE_WITH_FREE_CPU;
	sampling->idle_ns = read_idle_ns();
	sampling->balance_time = sampling->load_since = clock__read(CLOCK_MONOTONIC);
}

static void see_record(void *state, const struct record *record, const struct stamp *stamp)
{
	struct stack_sampling *sampling = state;

	if (record->type != PERF_RECORD_SAMPLE)
		return;
	if (sampling->events->items[stamp->evsel->index].is_optional)
		sampling->balance_ns -= SAMPLE_COST_NS + record->size / BYTES_PER_NS;
	else if (evsel__counts_time(stamp->evsel))
		sampling->program_ns += stamp->evsel->attr.sample_period;
}

static void update_allowance(struct stack_sampling *sampling, u64 now)
{
	u64 elapsed = now - sampling->load_since, cpus = parallel__cpus();

	if (elapsed < LOAD_INTERVAL_NS)
		return;

	/* A server's clients are not recorded, but may well use up the other CPUs. */
	u64 idle_ns = read_idle_ns(),
	    free_ns = MIN(idle_ns - sampling->idle_ns,
			  elapsed * cpus - MIN(sampling->program_ns, elapsed * cpus));
	bool has_free_cpu = free_ns >= (cpus > 1 ? elapsed : elapsed / 2);

	sampling->allowance = MIN(has_free_cpu ? UINT64_MAX : cpus * ALLOWANCE_PER_BUSY_CPU,
				  (u64)ALLOWANCE_WITH_FREE_CPU);
	sampling->load_since = now;
	sampling->idle_ns = idle_ns;
	sampling->program_ns = 0;
}

/* On many threads and CPUs, switching takes long itself, and so is paid for too. */
static void switch_events(struct stack_sampling *sampling, const struct open_events *opened)
{
	u64 before = clock__read(CLOCK_THREAD_CPUTIME_ID);

	sampling->is_off = !sampling->is_off;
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
