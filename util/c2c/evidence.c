// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/evidence.h"

#include <assert.h>

#include "code/address_recovery.h"
#include "stack/walker.h"

enum {
	REMEMBERED = 4, /* of the latest samples on a line, and of all */
	USUAL_PERIOD_NS = 250000,
};

struct timer_item {
	struct location code;
	const struct stack *stack; /* NULL unless stacks are kept */
	u64 ip;
	u64 period_ns;
	u64 abi, mask;
	u32 task, cpu;
	bool is_in_kernel;
	u64 registers[];
};

struct observation {
	u64 time;
	u32 thread, cpu;
	struct location code;
};

/* The latest observation of each of the last few threads. */
struct recent {
	struct observation observations[REMEMBERED];
};

DEFINE_MAP(recent_by_line, struct c2c_memory, struct recent);
/* The times of a thread's first and latest sample. */
struct sampled_span {
	u64 first, last;
};

DEFINE_MAP(span_by_thread, u32, struct sampled_span);

struct timer_reader {
	struct evidence *evidence;
	struct address_recovery *recovery;
	struct recent_by_line lines; /* a line's position is its number */
	struct recent running, blamed;
	struct span_by_thread spans;
	struct observation previous;
	u64 sampled_ns;
	struct resolver resolver;
};

struct timer_worker {
	const struct sample_filter *filter;
	struct stack_walker *walker; /* NULL unless stacks are kept */
};

static bool is_timer(const struct evsel *evsel)
{
	bool counts_cycles = evsel->attr.type == PERF_TYPE_HARDWARE &&
			     (u32)evsel->attr.config == PERF_COUNT_HW_CPU_CYCLES;

	return evsel__samples(evsel, PERF_SAMPLE_REGS_USER) &&
	       (counts_cycles || evsel__counts_time(evsel));
}

bool evidence__is_timed(const struct evlist *evlist)
{
	bool has_timer = false;

	vector__for_each(evsel, &evlist->evsels) {
		if (is_timer(*evsel))
			has_timer = true;
		else if (evsel__samples(*evsel, PERF_SAMPLE_DATA_SRC) &&
			 (*evsel)->attr.type != PERF_TYPE_SOFTWARE)
			return false;
	}
	return has_timer;
}

void evidence__exit(struct evidence *evidence)
{
	uses__exit(&evidence->uses);
	hists__exit(&evidence->stacks);
	line_overlaps__exit(&evidence->line_overlaps);
	code_overlaps__exit(&evidence->code_overlaps);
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

	if (!stamp->tid /* an idle CPU */ || !sample_filter__passes(worker->filter, stamp, task))
		return;

	u64 mask = stamp->cpumode == PERF_RECORD_MISC_USER ? sample->user_registers.mask : 0;
	size_t size = (size_t)__builtin_popcountll(mask) * sizeof(u64);
	struct timer_item *item = scan_thread__queue(thread, stamp->time, sizeof(*item) + size);

	*item = (struct timer_item){
		.code = resolver__locate(resolver, task, stamp->cpumode, sample->ip, stamp->time),
		.ip = sample->ip,
		.period_ns = period_ns_of(sample),
		.abi = sample->user_registers.abi,
		.mask = mask,
		.task = task->id,
		.cpu = stamp->cpu,
		.is_in_kernel = stamp->cpumode != PERF_RECORD_MISC_USER,
	};
	if (worker->walker)
		item->stack = stack_walker__keep(worker->walker,
						 stack_walker__walk(worker->walker, task, sample,
								    STACK_WHOLE, DEEPEST_STACK));
	if (size)
		memcpy(item->registers, sample->user_registers.values, size);
}

static void recent__add(struct recent *recent, const struct observation *latest)
{
	struct observation *replaced = recent->observations;

	for (struct observation *each = recent->observations;
	     each < recent->observations + REMEMBERED; each++) {
		if (each->time && each->thread == latest->thread) {
			replaced = each;
			break;
		}
		if (each->time < replaced->time)
			replaced = each;
	}
	*replaced = *latest;
}

/* The thread of @now has been running without a break since @since. */
static bool overlaps(const struct observation *other, const struct observation *now, u64 since)
{
	return other->time > since && other->thread != now->thread &&
	       (other->cpu != now->cpu || now->cpu == ID_UNKNOWN);
}

static void observe_line(struct timer_reader *reader, u32 line, const struct observation *now,
			 u64 since)
{
	struct line_overlaps *counts = &reader->evidence->line_overlaps;
	struct recent *recent = &reader->lines.entries.items[line].value;

	for (size_t i = 0; i < REMEMBERED; i++) {
		const struct observation *other = &recent->observations[i];

		/* The sample has several accesses to this line, and counts once. */
		if (other->time == now->time && other->thread == now->thread)
			return;
	}
	for (size_t i = 0; i < REMEMBERED; i++) {
		if (overlaps(&recent->observations[i], now, since))
			++*line_overlaps__at(
				counts, (struct thread_pair){ line, now->thread,
							      recent->observations[i].thread });
	}
	++*line_overlaps__at(counts, (struct thread_pair){ line, now->thread, now->thread });
	recent__add(recent, now);
}

static void observe_code(struct timer_reader *reader, const struct observation *now, u64 since)
{
	for (size_t i = 0; i < REMEMBERED; i++) {
		const struct observation *other = &reader->blamed.observations[i];

		if (overlaps(other, now, since))
			++*code_overlaps__at(&reader->evidence->code_overlaps,
					     (struct code_pair){ now->code, other->code });
	}
	recent__add(&reader->blamed, now);
	reader->evidence->timer.with_address++;
}

static void add_access(struct timer_reader *reader, const struct task *task,
		       const struct access *access, const struct stack *stack,
		       struct observation now, u64 since)
{
	struct evidence *evidence = reader->evidence;
	u64 offset = access->address % evidence->line_size, start = access->address - offset;
	const struct mapping *mapping =
		resolver__mapping(&reader->resolver, task->space, start, now.time);
	u32 line =
		recent_by_line__index(&reader->lines, c2c_memory__at(task->space, mapping, start));
	struct use_key key = {
		access->code_offset,
		(u32)now.code.dso_id,
		line,
		task->id,
		(u16)offset,
		(u16)MIN(access->size, evidence->line_size - offset),
	};

	use__add(uses__at(&evidence->uses, key),
		 &(struct use){
			 .address = access->address,
			 .time = now.time,
			 .observations = 1,
			 .writes = access->writes,
			 .cost = access->is_blamed,
			 /* The store buffer hides a plain store, so it proves no cost. */
			 .stalls = access->has_stalled && (access->reads || access->is_atomic),
			 .reads = access->reads,
			 .is_atomic = access->is_atomic,
		 });
	if (stack && access->is_blamed)
		use_stacks__add(&evidence->stacks, &key, stack);
	now.code.offset = access->code_offset;
	observe_line(reader, line, &now, since);
	if (access->is_blamed)
		observe_code(reader, &now, since);
}

/* Returns what became of the sample. */
static enum sample_fate recover(struct timer_reader *reader, const struct timer_item *item,
				struct recovered_accesses *accesses)
{
	static const enum sample_fate fates[] = {
		[RECOVERY_COMPLETE] = SAMPLE_EXAMINED,
		[RECOVERY_AFTER_SYSTEM_CALL] = SAMPLE_IN_KERNEL,
		[RECOVERY_GENERATED_CODE] = SAMPLE_IN_GENERATED_CODE,
		[RECOVERY_MISSING_BINARY] = SAMPLE_IN_MISSING_BINARY,
		[RECOVERY_UNDECODED_CODE] = SAMPLE_IN_UNDECODED_CODE,
		[RECOVERY_NO_ADDRESS] = SAMPLE_WITHOUT_ADDRESS,
	};
	const struct sampled_instruction sampled = {
		.dso = machine__dso(reader->resolver.machine, (u32)item->code.dso_id),
		.offset = item->code.offset,
		.ip = item->ip,
		.task = item->task,
		.registers = &(struct sample_registers){ item->abi, item->mask, item->registers },
	};

	accesses->count = 0;
	if (item->is_in_kernel)
		return SAMPLE_IN_KERNEL;
	address_recovery__run(reader->recovery, &sampled, accesses);
	return fates[accesses->outcome];
}

static void count_sample(struct timer_reader *reader, const struct timer_item *item,
			 const struct observation *now)
{
	struct evidence *evidence = reader->evidence;
	const struct observation *previous = evidence->timer.samples++ ? &reader->previous : now;

	evidence->timer.interleaved += previous->cpu == now->cpu && previous->thread != now->thread;
	evidence->timer.cpu_changes += previous->cpu != now->cpu || now->cpu == ID_UNKNOWN;
	reader->sampled_ns += item->period_ns;
	reader->previous = *now;
}

static struct error *consume(void *context, u64 time, const void *bytes, size_t size UNUSED)
{
	struct timer_reader *reader = context;
	struct timer_totals *totals = &reader->evidence->timer;
	const struct timer_item *item = bytes;
	const struct task *task =
		machine__task(reader->evidence->input->session->machine, item->task);
	struct observation now = { time, task->thread, item->cpu, item->code };
	struct sampled_span *span = span_by_thread__at(&reader->spans, task->thread);
	u64 since = time - span->last <= item->period_ns + item->period_ns / 2 ? span->last : time;
	struct recovered_accesses accesses;
	bool is_parallel = false;

	reader->evidence->coverage.of[recover(reader, item, &accesses)]++;
	for (size_t i = 0; i < accesses.count; i++)
		add_access(reader, task, &accesses.items[i], item->stack, now, since);
	for (size_t i = 0; i < REMEMBERED; i++)
		is_parallel |= overlaps(&reader->running.observations[i], &now, since);
	recent__add(&reader->running, &now);
	totals->parallel += is_parallel;
	count_sample(reader, item, &now);
	*span = (struct sampled_span){ span->first ?: time, time };
	return NULL;
}

/* The most CPU time that the threads can have had, between their first samples and their last. */
static u64 longest_cpu_time(const struct timer_reader *reader)
{
	const struct session *session = reader->evidence->input->session;
	u64 cpus = reader->evidence->timer.cpu_changes ? session->data->env.cpus_online : 1;
	u64 wall_ns = session->totals.last_sample_time - session->totals.first_sample_time, sum = 0;

	map__for_each(span, &reader->spans)
		sum += span->value.last - span->value.first;
	return cpus ? MIN(sum, cpus * wall_ns) : sum;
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

		if (!is_timer(*evsel))
			continue;
		sees_kernel |= !(*evsel)->attr.exclude_kernel;
		counted_ns += evsel__counts_time(*evsel) ? totals->final_count : 0;
		lost += totals->lost_samples;
	}
	lost = lost ?: session->totals.lost;
	evidence->coverage.of[SAMPLE_LOST] = lost;
	if (!evidence->input->filter.passes_all)
		counted_ns = 0; /* it is of all threads, and of the whole time */
	evidence->total_cost = evidence->samples;
	if (sees_kernel || !reader->sampled_ns)
		return;

	u64 period_ns = MAX(reader->sampled_ns / evidence->samples, 1);
	u64 due = (counted_ns ?: longest_cpu_time(reader)) / period_ns;
	u64 unsampled = due - MIN(due, evidence->samples + lost);

	evidence->coverage.of[counted_ns ? SAMPLE_IN_KERNEL : SAMPLE_NOT_TAKEN] += unsampled;
	evidence->total_cost += counted_ns ? unsampled : 0;
}

static bool wants_event(void *context UNUSED, const struct evsel *evsel)
{
	return is_timer(evsel);
}

static void start_worker(void *context, void *state, struct scan_thread *thread)
{
	const struct evidence *evidence = ((struct timer_reader *)context)->evidence;
	struct timer_worker *worker = state;

	worker->filter = &evidence->input->filter;
	if (evidence->keeps_stacks)
		worker->walker = stack_walker__new(&thread->resolver, &evidence->input->stacks);
}

static void finish_worker(void *context UNUSED, void *worker)
{
	stack_walker__delete(((struct timer_worker *)worker)->walker);
}

static struct error *end_scan(void *context)
{
	struct timer_reader *reader = context;

	reader->evidence->samples = reader->evidence->timer.samples;
	add_unsampled_time(reader);
	return NULL;
}

static void timer_reader__delete(void *context)
{
	struct timer_reader *reader = context;

	address_recovery__delete(reader->recovery);
	recent_by_line__exit(&reader->lines);
	span_by_thread__exit(&reader->spans);
	free(reader);
}

void evidence__subscribe_to_timer(struct evidence *evidence, struct scan *scan)
{
	assert(evidence->input);

	struct timer_reader *reader = xcalloc(1, sizeof(*reader));

	evidence->is_timed = true;
	reader->evidence = evidence;
	reader->recovery = address_recovery__new(scan->session->notes);
	resolver__init(&reader->resolver, scan->session->machine);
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

void evidence__count_hardware(struct evidence *evidence, const struct c2c_counts *totals)
{
	u64 without_address = totals->of[C2C_LOAD_NO_ADDRESS] + totals->of[C2C_STORE_NO_ADDRESS];
	u64 *of = evidence->coverage.of;

	evidence->total_cost = totals->of[C2C_HITM] + totals->of[C2C_PEER];
	evidence->samples = totals->of[C2C_LOADS] + totals->of[C2C_STORES];
	of[SAMPLE_LOST] = evidence->input->session->totals.lost;
	if (!evidence->total_cost && env__is_zen3(&evidence->input->session->data->env)) {
		of[SAMPLE_FROM_ZEN3] = evidence->samples;
	} else if (!totals->of[C2C_LOADS]) {
		of[SAMPLE_WITHOUT_LOADS] = evidence->samples;
	} else {
		of[SAMPLE_WITHOUT_ADDRESS] = without_address;
		of[SAMPLE_EXAMINED] = evidence->samples - without_address;
	}
}
