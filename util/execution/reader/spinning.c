// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/spinning.h"

#include "arch/architecture.h"
#include "code/address_recovery.h"
#include "code/spin_loops.h"
#include "execution/estimate.h"
#include "execution/stream.h"
#include "execution/thresholds.h"
#include "runtime/runtime.h"
#include "stack/walker.h"

enum {
	MOST_FRAMES = 96
};

struct running_sample {
	const struct stack *stack;
	u64 ip, period;
	u64 abi, mask;
	u32 task;
	u64 registers[]; /* of user space */
};

enum code_use {
	CODE_WORKS,
	CODE_SPINS,
	CODE_POLLS, /* A runtime waits for other processes, through calls. */
	CODE_LOCKS, /* it takes or releases a mutex */
	CODE_CALLS_FUTEX,
};

struct judged_code {
	enum code_use use;
	const struct spin_point *spin; /* NULL outside a spin loop */
	u64 to_poll; /* of a spin loop: from the instruction to just after the loop's read */
};

struct lock_evidence {
	u64 contention;			  /* from other things than a spin loop, in samples */
	u64 samples[SPIN_EVIDENCE_KINDS]; /* in spin loops */
};

/* The time of one tally's samples. */
struct sampled_time {
	u64 first_time;
	u64 futex_ns, atomic_ns;
	u64 spin_ns[SPIN_EVIDENCE_KINDS];
};

DEFINE_MAP(judged_by_id, u32, struct judged_code);
DEFINE_MAP(evidence_by_lock, struct lock_id, struct lock_evidence);
DEFINE_MAP(sampled_times, struct wait_key, struct sampled_time);

struct spin_finder {
	struct analysis_input *input;
	struct execution *execution;
	struct thread_follower *threads;
	struct wait_classes *classes;
	struct address_recovery *recovery;
	struct spin_loops loops;
	struct judged_by_id user_frames, stacks;
	struct sampled_times sampled;
	struct evidence_by_lock evidence;
	u64 sampled_ns; /* the periods of all samples */
};

static struct judged_code judge_user_code(struct spin_finder *finder, const struct frame *frame)
{
	struct code_name code = namer__frame(&finder->input->namer, frame, CODE_FUNCTION);
	enum lock_type type = primitive__named(code.function).type;

	if (code.dso->identity.kind != DSO_FILE)
		return (struct judged_code){ .use = CODE_WORKS };

	const struct spin_point *spin =
		spin_loops__find(&finder->loops, dso__binary(code.dso), code.address);

	if (spin)
		return (struct judged_code){ CODE_SPINS, spin, spin->after_poll - code.address };
	if (strstr(code.function ?: "", "sched_yield"))
		return (struct judged_code){ .use = CODE_SPINS };
	return (struct judged_code){ .use = lock_type__has(type, TRAIT_LIBRARY_MUTEX)
						    ? CODE_LOCKS
						    : CODE_WORKS };
}

static struct judged_code judge_kernel_code(struct namer *namer, const struct stack *stack)
{
	const struct system_call call = system_call__of(namer, stack);

	return (struct judged_code){ .use = !strcmp(call.name ?: "", "sched_yield") ? CODE_SPINS
					    : call.type == LOCK_FUTEX ? CODE_CALLS_FUTEX
								      : CODE_WORKS };
}

static bool is_under_polling(struct namer *namer, const struct stack *stack)
{
	for (size_t i = stack->kernel_depth; i < stack->depth; i++) {
		if (runtimes__match(
			    LIBRARY_BINARIES,
			    machine__dso(namer->machine, (u32)stack->frames[i]->location.dso_id)
				    ->name) &&
		    runtimes__match(POLLING_FUNCTIONS,
				    namer__frame(namer, stack->frames[i], CODE_FUNCTION).function))
			return true;
	}
	return false;
}

static struct judged_code judge_leaf(struct spin_finder *finder, const struct frame *frame)
{
	bool is_new;
	struct judged_code *code = judged_by_id__claim(&finder->user_frames, frame->id, &is_new);

	if (is_new)
		*code = judge_user_code(finder, frame);
	return *code;
}

static struct judged_code judge(struct spin_finder *finder, const struct stack *stack)
{
	struct namer *namer = &finder->input->namer;
	bool is_new;
	struct judged_code *code = judged_by_id__claim(&finder->stacks, stack->id, &is_new);

	if (is_new && is_under_polling(namer, stack))
		*code = (struct judged_code){ .use = CODE_POLLS };
	else if (is_new)
		*code = stack->kernel_depth ? judge_kernel_code(namer, stack)
					    : judge_leaf(finder, stack->frames[0]);
	return *code;
}

/*
 * Returns the address of an atomic access near the sample, or in a spin loop of a read. Or 0. The
 * register that points to a lock stays the same all through the loop.
 */
static u64 polled_address(struct spin_finder *finder, const struct running_sample *sample,
			  struct judged_code judged)
{
	const struct location code = sample->stack->frames[0]->location;
	const struct sampled_instruction sampled = {
		machine__dso(finder->input->session->machine, (u32)code.dso_id),
		code.offset + judged.to_poll,
		sample->ip + judged.to_poll,
		sample->task,
		.registers =
			&(struct sample_registers){ sample->abi, sample->mask, sample->registers },
	};
	struct recovered_accesses accesses = { .count = 0 };
	u64 read = 0;

	if (!sample->stack->kernel_depth)
		address_recovery__run(finder->recovery, &sampled, &accesses);
	for (const struct access *access = accesses.items; access < accesses.items + accesses.count;
	     access++) {
		if (access->is_atomic)
			return access->address;
		if (judged.use == CODE_SPINS && !read && !access->writes)
			read = access->address;
	}
	return read;
}

/* A thread that yields is waiting for a lock only if it keeps trying to take one. */
static bool yields_for_lock(const struct lock_site *site)
{
	return site->has_lock_name || site->retries_atomic;
}

static struct wait_class class_of_spin(struct spin_finder *finder, const struct stack *stack,
				       struct lock_id word, struct judged_code judged)
{
	struct sites *sites = &finder->execution->sites;
	const struct wait_class *known = class_by_word__find(&finder->classes->by_word, word);

	if (judged.use == CODE_POLLS)
		return wait_classes__at_site(finder->classes, sites__of(sites, stack, true),
					     LOCK_MESSAGE_POLL);
	if (known)
		return *known;
	lock_wrappers__learn(&sites->wrappers, stack, NULL);

	const struct lock_site *site = sites__of(sites, stack, true);
	enum lock_type type =
		site->primitive.type == LOCK_TEAM_BARRIER ? LOCK_TEAM_BARRIER : LOCK_USER_SPINLOCK;

	if (site->is_in_library || site->primitive.is_never_lock ||
	    (type == LOCK_USER_SPINLOCK && !judged.spin && !yields_for_lock(site)))
		type = LOCK_IDLE_SPIN;

	/* Many locks spin for a while before they sleep, and then the sleeps tell what it is. */
	known = class_by_site__find(&finder->classes->by_site, lock_site__id(site));
	if (type == LOCK_USER_SPINLOCK && word.address &&
	    (!known || known->type == LOCK_USER_SPINLOCK))
		return (struct wait_class){ word, type };
	return wait_classes__at_site(finder->classes, site, type);
}

static struct sampled_time *tally_of(struct spin_finder *finder, struct wait_class class,
				     const struct running_sample *sample, u64 time)
{
	struct sampled_time *tally = sampled_times__at(
		&finder->sampled,
		(struct wait_key){ class.lock, NULL, sample->stack, sample->task, class.type });

	tally->first_time = tally->first_time ?: time;
	return tally;
}

/* Makes @period one of busy-waiting, unless the sample leaves a doubt. */
static void add_spin(struct spin_finder *finder, struct period *period,
		     const struct running_sample *sample, struct judged_code judged)
{
	const struct lock_id word = { polled_address(finder, sample, judged),
				      period->task->space->id };
	const struct sample_registers registers = { sample->abi, sample->mask, sample->registers };
	enum spin_evidence kind =
		judged.spin ? spin_point__judge(judged.spin, &registers) : SPIN_WAITS;
	struct wait_class class = class_of_spin(finder, sample->stack, word, judged);
	bool is_idle = lock_type__is_idle(class.type);

	if (is_idle && kind == SPIN_SUCCEEDS)
		return;

	struct lock_evidence *evidence = evidence_by_lock__at(&finder->evidence, class.lock);

	evidence->samples[kind]++;
	if (class.type != LOCK_USER_SPINLOCK && kind != SPIN_SUCCEEDS)
		evidence->contention += FEWEST_SPIN_SAMPLES;
	tally_of(finder, class, sample, period->end)->spin_ns[kind] += period__length(period);
	if (!is_idle && kind != SPIN_WAITS)
		return;
	period->state = ACTOR_BUSY_WAITING;
	period->provenance = PROVENANCE_ESTIMATED;
	period->object = class.lock;
	period->type = class.type;
	period->purpose = wait_class__purpose(class);
}

static u64 first_argument(const struct spin_finder *finder, const struct running_sample *sample)
{
	const struct architecture *architecture =
		architecture__named(machine__architecture(finder->input->session->machine),
				    sample->abi != PERF_SAMPLE_REGS_ABI_32);
	u64 argument = 0;

	if (architecture)
		sample_registers__get(
			&(struct sample_registers){ sample->abi, sample->mask, sample->registers },
			architecture->perf_numbers[architecture->system_call_arguments[0]],
			&argument);
	return argument;
}

static void add_overhead(struct spin_finder *finder, const struct period *period,
			 const struct running_sample *sample, struct judged_code judged)
{
	enum code_use use = judged.use;
	struct lock_id word = { use == CODE_CALLS_FUTEX ? first_argument(finder, sample)
							: polled_address(finder, sample, judged),
				period->task->space->id };
	const struct wait_class *known = class_by_word__find(&finder->classes->by_word, word);
	struct wait_class class = known ? *known : (struct wait_class){ word, LOCK_USER_MUTEX };

	if (!word.address || lock_type__is_idle(class.type))
		return;
	if (!known && use == CODE_CALLS_FUTEX &&
	    sites__of(&finder->execution->sites, sample->stack, true)->primitive.type !=
		    LOCK_USER_MUTEX)
		return;
	if (known || use == CODE_CALLS_FUTEX)
		evidence_by_lock__at(&finder->evidence, class.lock)->contention +=
			FEWEST_SPIN_SAMPLES;

	struct sampled_time *tally = tally_of(finder, class, sample, period->end);

	*(use == CODE_CALLS_FUTEX ? &tally->futex_ns : &tally->atomic_ns) += period__length(period);
}

static bool is_in_tracer(const struct spin_finder *finder, const struct stack *stack)
{
	return stack->depth > stack->kernel_depth &&
	       dso__is_tracer(
		       machine__dso(finder->input->session->machine,
				    (u32)stack->frames[stack->kernel_depth]->location.dso_id));
}

static void judge_sample(struct spin_finder *finder, struct period *period,
			 const struct running_sample *sample)
{
	finder->sampled_ns += sample->period;
	if (sleep_tracker__waits_in_kernel(&finder->threads->source.tracker, period->task))
		return; /* The kernel's own events count that. */

	struct judged_code judged = judge(finder, sample->stack);

	if (judged.use == CODE_SPINS || judged.use == CODE_POLLS)
		add_spin(finder, period, sample, judged);
	else if (judged.use != CODE_WORKS)
		add_overhead(finder, period, sample, judged);
}

static struct error *consume(void *context, u64 time, const void *item, size_t size UNUSED)
{
	struct spin_finder *finder = context;
	const struct running_sample *sample = item;
	const struct task *task = execution__task(finder->execution, sample->task);
	u64 run_ns = time - thread_states__of(&finder->threads->source.tracker.states, task)->since;
	u64 ns = run_ns < LATE_TIMER_NS ? MIN(run_ns, sample->period) : sample->period;
	struct period period = { time - MIN(ns, time), time, task, sample->stack,
				 .state = ACTOR_WORKING };

	if (is_in_tracer(finder, sample->stack))
		return NULL;
	if (execution__counts(finder->execution, task->id, time))
		judge_sample(finder, &period, sample);
	thread_follower__see_sample(finder->threads, period);
	return NULL;
}

static void visit_sample(void *worker, const struct sample *sample, struct scan_thread *thread)
{
	struct stack_walker *walker = *(struct stack_walker **)worker;
	const struct task *task = resolver__task(&thread->resolver, &sample->stamp);
	const struct sample_registers *registers = &sample->user_registers;
	size_t size = (size_t)__builtin_popcountll(registers->mask) * sizeof(u64);

	if (!sample->stamp.tid || sample->stamp.tid == ID_UNKNOWN)
		return;

	const struct stack *stack = stack_walker__keep(
		walker, stack_walker__walk(walker, task, sample, STACK_WHOLE, MOST_FRAMES));
	struct running_sample *item =
		scan_thread__queue(thread, sample->stamp.time, sizeof(*item) + size);

	*item = (struct running_sample){ stack,		 sample->ip,	  sample->period,
					 registers->abi, registers->mask, task->id };
	if (size)
		memcpy(item->registers, registers->values, size);
}

static bool wants_event(void *context UNUSED, const struct evsel *evsel)
{
	return evsel__counts_time(evsel) && evsel->attr.exclude_idle &&
	       evsel__samples(evsel, PERF_SAMPLE_REGS_USER);
}

static void start_worker(void *context, void *walker, struct scan_thread *thread)
{
	*(struct stack_walker **)walker = stack_walker__new(
		&thread->resolver, &((struct spin_finder *)context)->input->stacks);
}

static void finish_worker(void *context UNUSED, void *walker)
{
	stack_walker__delete(*(struct stack_walker **)walker);
}

/* Returns the share of the lock's undecided samples that are taken for waiting. */
static double waiting_share(const struct lock_evidence *evidence)
{
	const u64 *samples = evidence->samples;
	u64 decided = samples[SPIN_WAITS] + samples[SPIN_SUCCEEDS];

	if (decided)
		return (double)samples[SPIN_WAITS] / (double)decided;
	return samples[SPIN_POLLS] || evidence->contention ? 1 : 0;
}

/* Adds up the waiting in @amounts, which has a number for each enum spin_evidence. */
static double waiting_in(const u64 *amounts, const struct lock_evidence *evidence)
{
	return (double)amounts[SPIN_WAITS] +
	       waiting_share(evidence) * (double)(amounts[SPIN_POLLS] + amounts[SPIN_MAY_PASS]);
}

static bool shows_contention(const struct lock_evidence *evidence)
{
	return (double)evidence->contention + waiting_in(evidence->samples, evidence) >=
	       FEWEST_SPIN_SAMPLES;
}

/*
 * The timer may have been off for part of the time, so its samples are scaled to the running time.
 * A mutex that is never contended costs time too, but that is not this report's concern.
 */
void spin_finder__finish(struct spin_finder *finder)
{
	u64 seen_ns = finder->sampled_ns;
	u64 on_cpu_ns = MAX(period_stream__on_cpu_ns(finder->execution->stream), seen_ns);

	map__for_each(entry, &finder->sampled) {
		const struct lock_evidence *evidence =
			evidence_by_lock__find(&finder->evidence, entry->key.lock);
		const u64 *spin_ns = entry->value.spin_ns;

		if (!evidence || !shows_contention(evidence))
			continue;
		execution__emit_usage(
			finder->execution,
			&(struct lock_usage){
				entry->key,
				entry->value.first_time,
				.spin_ns = estimate__in_whole(waiting_in(spin_ns, evidence),
							      seen_ns, on_cpu_ns),
				.futex_ns = estimate__in_whole((double)entry->value.futex_ns,
							       seen_ns, on_cpu_ns),
				.atomic_ns = estimate__in_whole(
					(double)(entry->value.atomic_ns + spin_ns[SPIN_SUCCEEDS]),
					seen_ns, on_cpu_ns),
			});
	}
}

void spin_finder__delete(struct spin_finder *finder)
{
	if (!finder)
		return;
	address_recovery__delete(finder->recovery);
	spin_loops__exit(&finder->loops);
	judged_by_id__exit(&finder->user_frames);
	judged_by_id__exit(&finder->stacks);
	sampled_times__exit(&finder->sampled);
	evidence_by_lock__exit(&finder->evidence);
	free(finder);
}

struct spin_finder *spin_finder__subscribe(struct thread_follower *threads, struct scan *scan)
{
	struct spin_finder *finder = xmalloc(sizeof(*finder));

	*finder = (struct spin_finder){
		.input = threads->execution->input,
		.execution = threads->execution,
		.threads = threads,
		.classes = &threads->survey->classes,
		.recovery = address_recovery__new(scan->session->notes),
	};
	scan__add(scan, &(struct scan_consumer){
				.context = finder,
				.worker_size = sizeof(struct stack_walker *),
				.wants_event = wants_event,
				.start_worker = start_worker,
				.visit_sample = visit_sample,
				.consume = consume,
				.finish_worker = finish_worker,
			});
	return finder;
}
