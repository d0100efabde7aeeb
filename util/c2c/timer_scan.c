// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/timer_scan.h"

#include <assert.h>

#include "base/str.h"
#include "c2c/concurrency.h"
#include "c2c/isolation.h"
#include "c2c/timer_accesses.h"
#include "stack/walker.h"

enum {
	LARGEST_STACK_COPY = 1024, /* of a larger one, no more is needed to recover addresses */

	/* This many samples take some tens of megabytes, and are enough to judge a large array. */
	LONGEST_STRETCH = 1 << 17,
};

/* The registers follow it, and then the copy of the stack. */
struct timer_item {
	struct timer_sample sample;
	u64 period_ns;
	u64 words[];
};

struct timer_reader {
	struct evidence *evidence;
	struct conflicts *conflicts;
	u64 stretch_length, left_in_stretch; /* Both count samples. */
	struct timer_accesses *accesses;
	struct concurrency concurrency;
	bool *is_isolated; /* It has a flag for each task. */
	struct sighting previous;
	u64 sampled_ns;
};

struct timer_worker {
	const struct evidence *evidence;
	struct stack_walker *walker;
};

bool evsel__is_c2c_timer(const struct evsel *evsel)
{
	bool counts_cycles = evsel->attr.type == PERF_TYPE_HARDWARE &&
			     (u32)evsel->attr.config == PERF_COUNT_HW_CPU_CYCLES;

	return evsel__samples(evsel, PERF_SAMPLE_REGS_USER) &&
	       (counts_cycles || evsel__counts_time(evsel));
}

bool evlist__is_timed(const struct evlist *evlist)
{
	bool has_timer = false;

	vector__for_each(evsel, &evlist->evsels) {
		if (evsel__is_c2c_timer(*evsel))
			has_timer = true;
		else if (evsel__samples(*evsel, PERF_SAMPLE_DATA_SRC) &&
			 (*evsel)->attr.type != PERF_TYPE_SOFTWARE)
			return false;
	}
	return has_timer;
}

static u64 period_ns_of(const struct sample *sample)
{
	const struct perf_event_attr *attr = &sample->stamp.evsel->attr;

	if (attr->type == PERF_TYPE_SOFTWARE)
		return sample->period;
	return attr->freq && attr->sample_freq ? NS_PER_SECOND / attr->sample_freq
					       : USUAL_PERIOD_NS;
}

static void visit_sample(void *state, const struct sample *sample, struct scan_thread *thread)
{
	const struct timer_worker *worker = state;
	const struct stamp *stamp = &sample->stamp;
	struct resolver *resolver = &thread->resolver;
	const struct task *task = resolver__task(resolver, stamp);

	if (!stamp->tid /* an idle CPU */ ||
	    !sample_filter__passes(&worker->evidence->input->filter, stamp, task))
		return;

	bool is_in_kernel = stamp->cpumode != PERF_RECORD_MISC_USER;
	struct sample_registers registers = sample->user_registers;
	struct cursor stack = cursor__over("", 0, false);

	if (is_in_kernel)
		registers = evsel__samples(stamp->evsel, PERF_SAMPLE_REGS_INTR)
				    ? sample->interrupt_registers
				    : (struct sample_registers){ 0 };
	else if (evsel__samples(stamp->evsel, PERF_SAMPLE_STACK_USER))
		stack = sample->user_stack;
	stack = cursor__slice(&stack, MIN(cursor__left(&stack), (size_t)LARGEST_STACK_COPY));

	size_t count = (size_t)__builtin_popcountll(registers.mask);
	struct timer_item *item = scan_thread__queue(
		thread, stamp->time, sizeof(*item) + count * sizeof(u64) + cursor__left(&stack));

	item->period_ns = period_ns_of(sample);
	item->sample = (struct timer_sample){
		task,
		stack_walker__keep(worker->walker,
				   stack_walker__walk(worker->walker, task, sample, STACK_WHOLE,
						      evidence__stack_depth(worker->evidence))),
		resolver__locate(resolver, task, stamp->cpumode, sample->ip, stamp->time),
		stamp->time,
		sample->ip,
		stamp->cpu,
		is_in_kernel,
		.registers = registers,
		.user_stack = stack,
	};
	if (registers.values)
		memcpy(item->words, registers.values, count * sizeof(u64));
	if (cursor__left(&stack))
		memcpy(item->words + count, stack.at, cursor__left(&stack));
}

/* Returns the item's sample, pointing into the item in place of its record. */
static struct timer_sample sample_of(const struct timer_item *item)
{
	struct timer_sample sample = item->sample;

	sample.registers.values = item->words;
	sample.user_stack =
		cursor__over(item->words + __builtin_popcountll(sample.registers.mask),
			     cursor__left(&sample.user_stack), sample.user_stack.swapped);
	return sample;
}

static enum sample_fate examine(struct timer_reader *reader, const struct timer_sample *sample)
{
	static const enum sample_fate fates[] = {
		[RECOVERY_COMPLETE] = SAMPLE_EXAMINED,
		[RECOVERY_IN_KERNEL] = SAMPLE_IN_KERNEL,
		[RECOVERY_GENERATED_CODE] = SAMPLE_IN_GENERATED_CODE,
		[RECOVERY_MISSING_BINARY] = SAMPLE_IN_MISSING_BINARY,
		[RECOVERY_UNDECODED_CODE] = SAMPLE_IN_UNDECODED_CODE,
		[RECOVERY_NO_ADDRESS] = SAMPLE_WITHOUT_ADDRESS,
	};

	const struct dso *dso =
		machine__dso(reader->evidence->input->session->machine, (u32)sample->code.dso_id);

	if (sample->is_in_kernel && !sample->registers.mask)
		return SAMPLE_IN_KERNEL;

	if (dso__is_tracer(dso))
		return SAMPLE_EXAMINED; /* it is not the program's */

	enum sample_fate fate = fates[timer_accesses__add(reader->accesses, sample)];

	return sample->is_in_kernel && fate == SAMPLE_IN_GENERATED_CODE ? SAMPLE_IN_KERNEL : fate;
}

static void add_to_coverage(struct timer_reader *reader, const struct timer_sample *sample,
			    enum sample_fate fate)
{
	bool can_share = sample->is_in_kernel || fate == SAMPLE_IN_KERNEL ||
			 !reader->is_isolated[sample->task->id];

	coverage__add(&reader->evidence->coverage, fate, 1, sample->is_parallel && can_share);
}

static void count_sample(struct timer_reader *reader, const struct timer_item *item,
			 const struct sighting *now)
{
	struct evidence *evidence = reader->evidence;
	const struct sighting *previous = evidence->timer.samples++ ? &reader->previous : now;

	evidence->timer.interleaved += previous->cpu == now->cpu && previous->thread != now->thread;
	evidence->timer.cpu_changes += previous->cpu != now->cpu || now->cpu == ID_UNKNOWN;
	reader->sampled_ns += item->period_ns;
	reader->previous = *now;
}

static void update_totals(const struct timer_reader *reader)
{
	struct evidence *evidence = reader->evidence;

	evidence->samples = evidence->timer.samples;
	evidence->period_ns = reader->sampled_ns / MAX(evidence->samples, 1) ?: USUAL_PERIOD_NS;
}

static void end_stretch(struct timer_reader *reader)
{
	update_totals(reader);
	conflicts__add_stretch(reader->conflicts, reader->evidence);
	reader->left_in_stretch = reader->stretch_length;
}

static struct error *consume(void *context, u64 time, const void *bytes, size_t size UNUSED)
{
	struct timer_reader *reader = context;
	struct timer_totals *totals = &reader->evidence->timer;
	const struct timer_item *item = bytes;
	struct timer_sample sample = sample_of(item);
	const struct sighting now = { time, sample.task->thread, sample.cpu };

	if (!reader->left_in_stretch)
		end_stretch(reader);
	reader->left_in_stretch--;
	sample.is_parallel = concurrency__add(&reader->concurrency, now, item->period_ns);
	totals->parallel += sample.is_parallel;
	add_to_coverage(reader, &sample, examine(reader, &sample));
	count_sample(reader, item, &now);
	return NULL;
}

/* The most CPU time that the threads can have had, between their first samples and their last. */
static u64 longest_cpu_time(const struct timer_reader *reader)
{
	const struct session *session = reader->evidence->input->session;
	u64 cpus = reader->evidence->timer.cpu_changes ? session->data->env.cpus_online : 1;
	u64 wall_ns = session->totals.last_sample_time - session->totals.first_sample_time;
	u64 sum = concurrency__spanned_ns(&reader->concurrency);

	return cpus ? MIN(sum, cpus * wall_ns) : sum;
}

/* Time without samples is taken to be beside another thread as often as the sampled time is. */
static void add_missing_samples(struct evidence *evidence, enum sample_fate fate, u64 count)
{
	double parallel_share =
		(double)evidence->timer.parallel / (double)MAX(evidence->samples, 1);

	coverage__add(&evidence->coverage, fate, count, (u64)((double)count * parallel_share));
}

/*
 * A thread that ends misses half a sample on average, and a brief one gets none at all. Returns how
 * many of the @unsampled that explains. Nothing shows what such a thread ran beside, so only a
 * process's first thread is taken to share nothing.
 */
static u64 add_brief_threads(struct evidence *evidence, u64 unsampled)
{
	const struct machine *machine = evidence->input->session->machine;
	u64 ended = 0, with_siblings = 0;

	for (u32 i = 0; i < machine__task_count(machine); i++) {
		const struct task *task = machine__task(machine, i);

		ended += task->ends_in_exit;
		with_siblings += task->ends_in_exit && task->tid != task->pid;
	}

	u64 count = MIN(unsampled, ended / 2);

	coverage__add(&evidence->coverage, SAMPLE_IN_BRIEF_THREAD, count,
		      count * with_siblings / MAX(ended, 1));
	return count;
}

/* A timer that excludes the kernel goes on counting there, but takes no samples. */
static void add_unsampled_time(const struct timer_reader *reader)
{
	struct evidence *evidence = reader->evidence;
	const struct session *session = evidence->input->session;
	bool sees_kernel = false;
	u64 counted_ns = 0, lost = 0;

	vector__for_each(evsel, &session->data->evlist.evsels) {
		const struct event_totals *totals = &session->totals.by_event[(*evsel)->index];

		if (!evsel__is_c2c_timer(*evsel))
			continue;
		sees_kernel |= !(*evsel)->attr.exclude_kernel;
		counted_ns += evsel__counts_time(*evsel) ? totals->final_count : 0;
		lost += totals->lost_samples;
	}
	lost = lost ?: session->totals.lost;
	add_missing_samples(evidence, SAMPLE_LOST, lost);
	if (!evidence->input->filter.passes_all)
		counted_ns = 0; /* it is of all threads, and of the whole time */
	evidence->total_cost = evidence->samples;
	if (!reader->sampled_ns)
		return;

	u64 due = (counted_ns ?: longest_cpu_time(reader)) / evidence->period_ns;
	u64 unsampled = due - MIN(due, evidence->samples + lost);
	u64 brief = counted_ns ? add_brief_threads(evidence, unsampled) : 0;

	if (sees_kernel)
		unsampled = brief;
	add_missing_samples(evidence, counted_ns ? SAMPLE_IN_KERNEL : SAMPLE_NOT_TAKEN,
			    unsampled - brief);
	evidence->total_cost += counted_ns ? unsampled : 0;
}

/* Returns the share of the timer's ticks that gave a sample, or 1 if the recording doesn't say. */
static double sampled_share(const struct session *session)
{
	double sampled_ns = 0, counted_ns = 0;

	vector__for_each(evsel, &session->data->evlist.evsels) {
		const struct event_totals *totals = &session->totals.by_event[(*evsel)->index];
		const struct perf_event_attr *attr = &(*evsel)->attr;

		if (!evsel__is_c2c_timer(*evsel) || !evsel__counts_time(*evsel) ||
		    !attr->exclude_kernel)
			continue;
		sampled_ns += (double)totals->samples *
			      (double)(attr->freq ? NS_PER_SECOND / MAX(attr->sample_freq, 1)
						  : attr->sample_period);
		counted_ns += (double)totals->final_count;
	}
	return sampled_ns < counted_ns ? sampled_ns / counted_ns : 1;
}

/* Stretches are equally long, so that the last one has enough samples for a verdict too. */
static u64 choose_stretch_length(const struct session *session)
{
	u64 samples = 0;

	vector__for_each(evsel, &session->data->evlist.evsels) {
		if (evsel__is_c2c_timer(*evsel))
			samples += session->totals.by_event[(*evsel)->index].samples;
	}
	return samples ? samples / (samples / LONGEST_STRETCH + 1) + 1 : LONGEST_STRETCH;
}

static bool wants_event(void *context UNUSED, const struct evsel *evsel)
{
	return evsel__is_c2c_timer(evsel);
}

static void start_worker(void *context, void *state, struct scan_thread *thread)
{
	const struct evidence *evidence = ((struct timer_reader *)context)->evidence;
	struct timer_worker *worker = state;

	worker->evidence = evidence;
	worker->walker = stack_walker__new(&thread->resolver, &evidence->input->stacks);
}

static void finish_worker(void *context UNUSED, void *worker)
{
	stack_walker__delete(((struct timer_worker *)worker)->walker);
}

static struct error *end_scan(void *context)
{
	struct timer_reader *reader = context;

	update_totals(reader);
	add_unsampled_time(reader);
	return NULL;
}

static void timer_reader__delete(void *context)
{
	struct timer_reader *reader = context;

	timer_accesses__delete(reader->accesses);
	concurrency__exit(&reader->concurrency);
	free(reader->is_isolated);
	free(reader);
}

void timer_scan__subscribe(struct evidence *evidence, struct conflicts *conflicts,
			   struct scan *scan)
{
	assert(evidence->input);

	struct timer_reader *reader = xcalloc(1, sizeof(*reader));

	evidence->is_timed = true;
	reader->evidence = evidence;
	reader->conflicts = conflicts;
	reader->stretch_length = choose_stretch_length(evidence->input->session);
	reader->left_in_stretch = reader->stretch_length;
	reader->accesses = timer_accesses__new(evidence);
	reader->is_isolated = isolated_tasks__find(evidence->input->session);
	concurrency__init(&reader->concurrency, sampled_share(evidence->input->session));
	scan__add(scan, &(struct scan_consumer){
				.context = reader,
				.worker_size = sizeof(struct timer_worker),
				.wants_event = wants_event,
				.start_worker = start_worker,
				.visit_sample = visit_sample,
				.consume = consume,
				.finish_worker = finish_worker,
				.end = end_scan,
				.release = timer_reader__delete,
			});
}
