// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/idle_cpus.h"

#include "base/radix_sort.h"

enum {
	LEAST_WORK_PERCENT = 2, /* of the busiest thread's CPU time */
	LEAST_RUN_PERCENT = 1,	/* of the wall time */
	FEWEST_REPEATS =
		10,	  /* of the waits for a lock, which then matter to a thread without that */
	PEAK_PERCENT = 3, /* of the wall time, for which so many threads had work */
	QUEUED_PERCENT = 25,
	MOST_CPUS = 8192,	    /* as in the kernel */
	SHORTEST_HANG_PERCENT = 80, /* a transfer that takes so much of the run never came */
};

/* What the threads are counted as. The claims to an unused CPU come first, by their rank. */
enum thread_count {
	COUNT_LOCK,
	COUNT_BARRIER,
	COUNT_DISK,
	COUNT_UNKNOWN,
	COUNT_MINOR_IO, /* from here on, claims hold only while nothing runs */
	COUNT_MINOR_LOCK,
	COUNT_MINOR_UNKNOWN,
	CLAIMS,
	COUNT_RUNNING = CLAIMS,
	COUNT_RUNNABLE,
	COUNT_IDLE_SPIN,
	THREAD_COUNTS,
};

/* The start or the end of a period. */
struct count_change {
	u64 time;
	const struct lock_row *row; /* of a claim */
	u8 count;		    /* enum thread_count */
	bool is_end;
};

struct cpu_sweep {
	struct idle_cpus *idle;
	const struct run_history *history;
	VECTOR(struct count_change) changes;
	s64 counts[THREAD_COUNTS];

	/* What one thread would have been charged, had it made that claim from the start. */
	double charged_ns[CLAIMS];
	double running_ns; /* for the next sample */
	size_t next_sample;
};

void idle_cpus__exit(struct idle_cpus *idle)
{
	time_by_row__exit(&idle->by_row);
	time_by_sample__exit(&idle->by_running_stack);
}

/* Returns THREAD_COUNTS for a wait that makes no claim. */
static enum thread_count claim_of(struct wait_subject subject, u64 wait_ns, u64 work_ns,
				  u64 most_work_ns, const struct time_budget *budget)
{
	bool works = percent_of(work_ns, most_work_ns) >= LEAST_WORK_PERCENT;
	bool hangs = budget->threads > 1 &&
		     percent_of(wait_ns, budget->wall_ns) >= SHORTEST_HANG_PERCENT;

	if (subject.is_unknown)
		return works		   ? COUNT_UNKNOWN
		       : subject.is_unseen ? COUNT_MINOR_UNKNOWN
					   : THREAD_COUNTS;
	if (!subject.row || subject.state == SPAN_OTHER_WAIT || (subject.is_transfer && hangs))
		return THREAD_COUNTS;
	if (subject.state == SPAN_IO)
		return works && !subject.is_transfer ? COUNT_DISK : COUNT_MINOR_IO;
	if (subject.state == SPAN_BARRIER)
		return COUNT_BARRIER;
	if (subject.row->contended >= FEWEST_REPEATS)
		return works ? COUNT_LOCK : COUNT_MINOR_LOCK;
	return works && percent_of(work_ns, budget->wall_ns) >= LEAST_RUN_PERCENT ? COUNT_LOCK
										  : THREAD_COUNTS;
}

static void list_changes(struct cpu_sweep *sweep, const struct wait_index *waits)
{
	static const enum thread_count counts[] = { [PERIOD_RUNNING] = COUNT_RUNNING,
						    [PERIOD_RUNNABLE] = COUNT_RUNNABLE,
						    [PERIOD_IDLE_SPIN] = COUNT_IDLE_SPIN };
	const struct lock_profile *profile = waits->summary->profile;
	const struct machine *machine = profile->session->machine;
	AUTO_FREE u64 *work_ns = xcalloc(machine__task_count(machine), sizeof(*work_ns));
	u64 most_work_ns = 0;

	vector__for_each(period, &sweep->history->periods) {
		u64 *ns = &work_ns[machine__task(machine, period->task)->thread];

		*ns += period->kind == PERIOD_RUNNING ? period->end - period->start : 0;
		most_work_ns = MAX(most_work_ns, *ns);
	}
	vector__for_each(period, &sweep->history->periods) {
		struct count_change change = { period->start, .count = counts[period->kind] };

		if (period->kind == PERIOD_WAITING) {
			struct wait_subject subject = wait_index__subject(waits, period);
			u64 work = work_ns[machine__task(machine, period->task)->thread];

			change.row = subject.is_unknown ? NULL : subject.row;
			change.count = claim_of(subject, period->end - period->start, work,
						most_work_ns, &profile->budget);
		}
		if (change.count == THREAD_COUNTS)
			continue;
		vector__push(&sweep->changes, change);
		change.time = period->end;
		change.is_end = true;
		vector__push(&sweep->changes, change);
	}
	RADIX_SORT(sweep->changes.items, sweep->changes.count, time);
}

/* Threads that queued for CPUs, but never ran on some of the machine's, were kept from those. */
static u64 count_usable(const struct run_history *history, const struct lock_profile *profile)
{
	u64 online = MIN(profile->session->data->env.cpus_online, (u32)MOST_CPUS);
	u64 used = MAX((u64)__builtin_popcountll(history->cpus), 1);

	if (used < 64 &&
	    percent_of(profile->budget.runnable_ns, profile->budget.wall_ns) >= QUEUED_PERCENT)
		return used;
	return MAX(online, used);
}

/* The most threads that had work at once, apart from brief peaks. For one thread, all CPUs. */
static u64 find_capacity(const struct cpu_sweep *sweep, u64 usable, u64 wall_ns)
{
	AUTO_FREE u64 *ns_by_threads = xcalloc(usable + 1, sizeof(*ns_by_threads));
	u64 last_time = 0, ns = 0, peak = usable;
	s64 threads = 0;

	vector__for_each(change, &sweep->changes) {
		ns_by_threads[MIN((u64)MAX(threads, 0), usable)] += change->time - last_time;
		last_time = change->time;
		if (change->count != COUNT_IDLE_SPIN)
			threads += change->is_end ? -1 : 1;
	}
	while (peak > 1 && percent_of(ns += ns_by_threads[peak], wall_ns) < PEAK_PERCENT)
		peak--;
	return peak > 1 ? peak : usable;
}

static void charge_until(struct cpu_sweep *sweep, u64 from, u64 until)
{
	const s64 *counts = sweep->counts;
	s64 working =
		MAX(counts[COUNT_RUNNING] - counts[COUNT_IDLE_SPIN], 0) + counts[COUNT_RUNNABLE];
	s64 unused = MAX((s64)sweep->idle->capacity - working, 0);
	double ns = (double)(until - from);

	sweep->idle->taken_ns +=
		ns * (double)MAX(MIN(counts[COUNT_RUNNABLE],
				     (s64)sweep->idle->capacity - counts[COUNT_RUNNING]),
				 0);
	for (enum thread_count claim = 0; claim < (working ? COUNT_MINOR_IO : CLAIMS); claim++) {
		s64 taken = MIN(unused, counts[claim]);

		if (taken > 0) {
			sweep->charged_ns[claim] += ns * (double)taken / (double)counts[claim];
			unused -= taken;
			if (claim == COUNT_UNKNOWN || claim == COUNT_MINOR_UNKNOWN)
				sweep->idle->unknown_ns += ns * (double)taken;
		}
	}
	*(working ? &sweep->running_ns : &sweep->idle->asleep_ns) += ns * (double)unused;

	/* A sample stands for the code that ran alone only if it was taken at such a time. */
	for (const struct timer_stack *sample;
	     sweep->next_sample < sweep->history->samples.count &&
	     (sample = &sweep->history->samples.items[sweep->next_sample])->time < until;
	     sweep->next_sample++) {
		if (!unused || !working || !sample->stack)
			continue;

		double later_ns = (double)(until - MAX(sample->time, from)) * (double)unused;

		*time_by_sample__at(&sweep->idle->by_running_stack, sample->stack) +=
			sweep->running_ns - later_ns;
		sweep->running_ns = later_ns;
	}
}

void idle_cpus__find(struct idle_cpus *idle, const struct run_history *history,
		     const struct wait_index *waits)
{
	const struct lock_profile *profile = waits->summary->profile;
	struct cpu_sweep sweep = { .idle = idle, .history = history };

	list_changes(&sweep, waits);
	idle->usable = count_usable(history, profile);
	idle->capacity = find_capacity(&sweep, idle->usable, profile->budget.wall_ns);
	vector__for_each(change, &sweep.changes) {
		if (change != sweep.changes.items && change->time > change[-1].time)
			charge_until(&sweep, change[-1].time, change->time);
		sweep.counts[change->count] += change->is_end ? -1 : 1;
		if (!change->row)
			continue;

		struct row_idleness *row = time_by_row__at(&idle->by_row, change->row);

		row->ns += (change->is_end ? 1 : -1) * sweep.charged_ns[change->count];
		row->stops_work |= change->count < COUNT_MINOR_IO;
	}
	vector__exit(&sweep.changes);
}
