// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/support/simulated_recorder.h"

#define START_TIME (1000 * MS)
#define CALL_NS US	 /* Every action but work takes this long. */
#define WAKE_NS (5 * US) /* A woken thread gets an idle CPU after this time. */
#define TIME_SLICE_NS (3 * MS)
#define NOBODY UINT32_MAX

enum simulated_state {
	SIMULATED_RUNNABLE,
	SIMULATED_RUNNING,
	SIMULATED_ASLEEP,
	SIMULATED_DONE,
};

struct simulated_thread {
	struct simulated_threads description;
	u32 function;
	size_t position; /* of its present action */
	u32 round;
	u64 left_ns; /* of running time, until that action takes effect */

	enum simulated_state state;
	u64 since, turn; /* Of the threads that wait for one thing, the lowest turn comes first. */
	u32 cpu;
	u64 running_ns;
	bool has_slept, was_polled; /* in its present action */
	u32 polled_owner;

	struct true_wait wait;
	u64 *held_ns; /* during that wait, by holder */
};

struct simulated_lock {
	u32 owner;
	bool is_in_use;	  /* Its owner has been on a CPU since it got the lock. */
	bool was_awaited; /* Then glibc makes a call to wake, even if nobody else waits. */
};

struct scheduler {
	const struct simulation_options *options;
	struct simulation *result;
	struct simulated_recorder recorder;
	struct simulated_thread *threads;
	VECTOR(struct action) joins;
	u64 now, turns, seed;
	u32 running_count;
	bool is_busy[MOST_SIMULATED_CPUS];
	u64 quota_left_ns;
	struct simulated_lock locks[SIMULATED_OBJECTS];
	u64 items[SIMULATED_OBJECTS], arrivals[SIMULATED_OBJECTS];
};

#define scheduler__for_each(thread, scheduler)                          \
	for (struct simulated_thread * (thread) = (scheduler)->threads; \
	     (thread) < (scheduler)->threads + (scheduler)->result->thread_count; (thread)++)

static u32 number_of(const struct scheduler *scheduler, const struct simulated_thread *thread)
{
	return (u32)(thread - scheduler->threads);
}

static const struct action *action_of(const struct simulated_thread *thread)
{
	return &thread->description.actions[thread->position];
}

static struct simulated_moment moment_of(const struct scheduler *scheduler,
					 const struct simulated_thread *thread)
{
	const struct action *action = action_of(thread);

	return (struct simulated_moment){ scheduler->now, number_of(scheduler, thread), thread->cpu,
					  action->function ? action->function - 1
							   : thread->function,
					  action };
}

static bool is_throttled(const struct scheduler *scheduler)
{
	return !scheduler->quota_left_ns;
}

static void enter(struct scheduler *scheduler, struct simulated_thread *thread,
		  enum simulated_state state)
{
	if (thread->state == SIMULATED_RUNNING || state == SIMULATED_RUNNING) {
		scheduler->is_busy[thread->cpu] = state == SIMULATED_RUNNING;
		scheduler->running_count += state == SIMULATED_RUNNING ? 1 : -1;
	}
	thread->state = state;
	thread->since = scheduler->now;
	thread->turn = scheduler->turns++;
}

static void begin_action(struct scheduler *scheduler, struct simulated_thread *thread)
{
	const struct action *action = action_of(thread);

	thread->has_slept = thread->was_polled = false;
	thread->left_ns = action->kind == ACTION_WORK ? action->amount : CALL_NS;
	if (action->kind == ACTION_WORK && scheduler->seed)
		thread->left_ns =
			action->amount / 2 + 1 + seed__draw(&scheduler->seed, (u32)action->amount);
}

/* Returns the thread that has slept longest in such an action, or NULL. */
static struct simulated_thread *first_sleeper(struct scheduler *scheduler, enum action_kind kind,
					      u32 object)
{
	struct simulated_thread *first = NULL;

	scheduler__for_each(thread, scheduler) {
		if (thread->state == SIMULATED_ASLEEP && action_of(thread)->kind == kind &&
		    action_of(thread)->object == object && (!first || thread->turn < first->turn))
			first = thread;
	}
	return first;
}

static void wake(struct scheduler *scheduler, struct simulated_moment waker,
		 struct simulated_thread *sleeper)
{
	simulated_recorder__wake(&scheduler->recorder, waker, number_of(scheduler, sleeper));
	sleeper->wait.woken = scheduler->now;
	enter(scheduler, sleeper, SIMULATED_RUNNABLE);
}

/* Returns the last of the threads that it wakes, which are at most @most; or NULL. */
static struct simulated_thread *wake_some(struct scheduler *scheduler,
					  struct simulated_moment waker, enum action_kind kind,
					  u32 object, u64 most)
{
	struct simulated_thread *last = NULL;

	for (struct simulated_thread *sleeper;
	     most-- && (sleeper = first_sleeper(scheduler, kind, object)); last = sleeper) {
		if (!last)
			simulated_recorder__wake_call(&scheduler->recorder, waker);
		wake(scheduler, waker, sleeper);
	}
	return last;
}

static void fall_asleep(struct scheduler *scheduler, struct simulated_thread *thread)
{
	const struct simulated_moment at = moment_of(scheduler, thread);

	simulated_recorder__sleep(&scheduler->recorder, at);
	simulated_recorder__switch(&scheduler->recorder, at, SWITCH_TO_SLEEP);
	enter(scheduler, thread, SIMULATED_ASLEEP);
	scheduler->result->times.sleeps[at.action->kind]++;
	thread->has_slept = true;
	thread->wait = (struct true_wait){ at.action->object, at.thread, .start = at.time };
	memset(thread->held_ns, 0, scheduler->result->thread_count * sizeof(u64));
}

/* Carries out the thread's present action, and returns whether that makes it sleep. */
static bool act(struct scheduler *scheduler, struct simulated_thread *thread)
{
	const struct simulated_moment at = moment_of(scheduler, thread);
	const struct simulated_thread *woken;
	u32 object = at.action->object;

	switch (at.action->kind) {
	case ACTION_TAKE:
		if (scheduler->locks[object].owner != NOBODY)
			return true;
		scheduler->locks[object] = (struct simulated_lock){ at.thread, .is_in_use = true };
		return false;
	case ACTION_RELEASE:
		woken = wake_some(scheduler, at, ACTION_TAKE, object, 1);
		if (!woken && scheduler->locks[object].was_awaited)
			simulated_recorder__wake_call(&scheduler->recorder, at);
		scheduler->locks[object] =
			(struct simulated_lock){ woken ? number_of(scheduler, woken) : NOBODY,
						 .was_awaited = woken };
		return false;
	case ACTION_MEET:
		if (++scheduler->arrivals[object] % at.action->amount)
			return true;
		wake_some(scheduler, at, ACTION_MEET, object, UINT64_MAX);
		return false;
	case ACTION_RECEIVE:
		if (!scheduler->items[object])
			return true;
		scheduler->items[object]--;
		return false;
	case ACTION_SEND:
		scheduler->items[object] += !wake_some(scheduler, at, ACTION_RECEIVE, object, 1);
		return false;
	case ACTION_JOIN:
		return scheduler->threads[object].state != SIMULATED_DONE;
	default:
		return at.action->kind == ACTION_NAP;
	}
}

/* As in Linux, the wake-up of a joining thread comes from the kernel, with no stack. */
static void finish_action(struct scheduler *scheduler, struct simulated_thread *thread)
{
	struct simulated_moment at = moment_of(scheduler, thread);
	struct simulated_thread *joiner = first_sleeper(scheduler, ACTION_JOIN, at.thread);

	if (thread->position + 1 < thread->description.action_count) {
		thread->position++;
	} else if (++thread->round < thread->description.rounds) {
		thread->position = thread->description.opening_actions;
	} else {
		simulated_recorder__exit_thread(&scheduler->recorder, at);
		enter(scheduler, thread, SIMULATED_DONE);
		if (joiner)
			wake(scheduler, (struct simulated_moment){ .time = at.time }, joiner);
	}
	begin_action(scheduler, thread);
}

static void end_wait(struct scheduler *scheduler, struct simulated_thread *thread)
{
	struct true_wait *wait = &thread->wait;

	wait->end = scheduler->now;
	for (u32 holder = 0; holder < scheduler->result->thread_count; holder++) {
		u64 ns = thread->held_ns[holder];

		scheduler->result->held_ns[wait->lock][holder] += ns;
		wait->second_holder_ns =
			MAX(wait->second_holder_ns, MIN(ns, wait->chief_holder_ns));
		wait->chief_holder = ns > wait->chief_holder_ns ? holder : wait->chief_holder;
		wait->chief_holder_ns = MAX(wait->chief_holder_ns, ns);
	}
	vector__push(&scheduler->result->waits, *wait);
	scheduler->locks[wait->lock].is_in_use = true;
}

static void give_cpu(struct scheduler *scheduler, struct simulated_thread *thread, u32 cpu)
{
	thread->cpu = cpu;
	enter(scheduler, thread, SIMULATED_RUNNING);
	simulated_recorder__switch(&scheduler->recorder, moment_of(scheduler, thread), SWITCH_IN);
	if (!thread->has_slept || thread->left_ns)
		return;
	simulated_recorder__return(&scheduler->recorder, moment_of(scheduler, thread));
	if (action_of(thread)->kind == ACTION_TAKE)
		end_wait(scheduler, thread);
	thread->left_ns = CALL_NS;
}

static struct simulated_thread *first_ready(struct scheduler *scheduler)
{
	struct simulated_thread *first = NULL;

	scheduler__for_each(thread, scheduler) {
		if (thread->state == SIMULATED_RUNNABLE &&
		    thread->since + WAKE_NS <= scheduler->now &&
		    (!first || thread->turn < first->turn))
			first = thread;
	}
	return first;
}

static u32 allowed_cpus(const struct scheduler *scheduler)
{
	return scheduler->options->allowed_cpus ?: scheduler->options->cpus;
}

/* A thread gives its CPU up only at the end of a slice, and only if another thread wants it. */
static void schedule(struct scheduler *scheduler)
{
	u32 cpus = scheduler->options->cpus;
	bool is_crowded =
		scheduler->running_count == allowed_cpus(scheduler) && first_ready(scheduler);

	scheduler__for_each(thread, scheduler) {
		bool ends_slice = scheduler->now > thread->since &&
				  (scheduler->now - thread->since) % TIME_SLICE_NS == 0;

		if (thread->state == SIMULATED_RUNNING &&
		    (is_throttled(scheduler) || (is_crowded && ends_slice))) {
			simulated_recorder__switch(&scheduler->recorder,
						   moment_of(scheduler, thread), SWITCH_PREEMPTED);
			enter(scheduler, thread, SIMULATED_RUNNABLE);
		}
	}
	for (u32 cpu = cpus - allowed_cpus(scheduler); cpu < cpus && !is_throttled(scheduler);
	     cpu++) {
		if (scheduler->is_busy[cpu])
			continue;

		struct simulated_thread *next = first_ready(scheduler);

		if (!next)
			return;
		give_cpu(scheduler, next, cpu);
	}
}

static u64 time_to_next(u64 elapsed, u64 period)
{
	return period - elapsed % period;
}

/* Returns the time until the thread's next event, or UINT64_MAX. */
static u64 time_to_event(const struct scheduler *scheduler, const struct simulated_thread *thread)
{
	u64 elapsed = scheduler->now - thread->since;

	if (thread->state == SIMULATED_RUNNING)
		return MIN(thread->left_ns, MIN(time_to_next(thread->running_ns, MS),
						time_to_next(elapsed, TIME_SLICE_NS)));
	if (thread->state == SIMULATED_RUNNABLE)
		return elapsed < WAKE_NS ? WAKE_NS - elapsed
					 : time_to_next(scheduler->now, QUOTA_PERIOD_NS);
	if (thread->state == SIMULATED_ASLEEP && action_of(thread)->kind == ACTION_NAP)
		return action_of(thread)->amount - elapsed;
	return UINT64_MAX;
}

static u64 find_step(const struct scheduler *scheduler)
{
	u64 ns = UINT64_MAX;

	scheduler__for_each(thread, scheduler)
		ns = MIN(ns, time_to_event(scheduler, thread));
	if (ns == UINT64_MAX)
		fail_msg("the simulated program is deadlocked");
	if (scheduler->running_count)
		ns = MIN(ns, scheduler->quota_left_ns / scheduler->running_count + 1);
	return MIN(ns, time_to_next(scheduler->now, MS));
}

static void spend(struct scheduler *scheduler, struct simulated_thread *thread, u64 ns,
		  bool was_throttled)
{
	struct true_times *times = &scheduler->result->times;
	const struct action *action = action_of(thread);

	if (thread->state == SIMULATED_RUNNING) {
		times->running_ns += ns;
		thread->running_ns += ns;
		thread->left_ns -= ns;
		scheduler->quota_left_ns -= MIN(ns, scheduler->quota_left_ns);
	} else if (thread->state == SIMULATED_RUNNABLE) {
		*(was_throttled ? &times->throttled_ns : &times->runnable_ns) += ns;
	} else if (thread->state == SIMULATED_ASLEEP) {
		times->asleep_ns[action->kind] += ns;
		if (action->kind == ACTION_TAKE && scheduler->locks[action->object].is_in_use)
			thread->held_ns[scheduler->locks[action->object].owner] += ns;
	}
}

static void poll_sleeper(struct scheduler *scheduler, struct simulated_thread *thread)
{
	const struct action *action = action_of(thread);
	bool has_owner = action->kind == ACTION_TAKE && scheduler->locks[action->object].is_in_use;
	u32 owner_tid = has_owner ? SIMULATED_PID + scheduler->locks[action->object].owner : 0;

	if (!thread->was_polled || owner_tid != thread->polled_owner)
		simulated_recorder__poll(&scheduler->recorder, moment_of(scheduler, thread),
					 !thread->was_polled, owner_tid);
	thread->was_polled = true;
	thread->polled_owner = owner_tid;
}

static void handle_event(struct scheduler *scheduler, struct simulated_thread *thread)
{
	const struct action *action = action_of(thread);

	if (thread->state == SIMULATED_RUNNING) {
		if (thread->running_ns % MS == 0)
			simulated_recorder__tick(&scheduler->recorder,
						 moment_of(scheduler, thread));
		if (thread->left_ns)
			return;
		if (!thread->has_slept && act(scheduler, thread))
			fall_asleep(scheduler, thread);
		else
			finish_action(scheduler, thread);
	} else if (thread->state == SIMULATED_ASLEEP) {
		if (action->kind == ACTION_NAP && scheduler->now == thread->since + action->amount)
			wake(scheduler, (struct simulated_moment){ .time = scheduler->now },
			     thread);
		else if (scheduler->options->method == METHOD_POLLED && scheduler->now % MS == 0)
			poll_sleeper(scheduler, thread);
	}
}

static void step(struct scheduler *scheduler)
{
	u64 ns = find_step(scheduler);
	bool was_throttled = is_throttled(scheduler);

	scheduler->now += ns;
	scheduler__for_each(thread, scheduler)
		spend(scheduler, thread, ns, was_throttled);
	scheduler__for_each(thread, scheduler)
		handle_event(scheduler, thread);
	if (scheduler->now % QUOTA_PERIOD_NS == 0)
		scheduler->quota_left_ns = scheduler->options->quota_ns ?: UINT64_MAX - 1;
	schedule(scheduler);
}

static void start_threads(struct scheduler *scheduler)
{
	const struct simulation_options *options = scheduler->options;
	u32 count = 1;

	for (size_t i = 0; i < options->description_count; i++)
		count += options->threads[i].count;
	scheduler->threads = xcalloc(count, sizeof(*scheduler->threads));
	scheduler->result->thread_count = 1;
	for (u32 i = 0; i < options->description_count; i++) {
		for (u32 j = 0; j < options->threads[i].count; j++) {
			u32 number = scheduler->result->thread_count++;

			scheduler->threads[number] =
				(struct simulated_thread){ options->threads[i], .function = i };
			vector__push(&scheduler->joins,
				     (struct action){ ACTION_JOIN, .object = number });
		}
	}
	scheduler->threads[0] = (struct simulated_thread){ { 1, 1, scheduler->joins.items,
							     scheduler->joins.count, 0 },
							   .function = SIMULATED_OBJECTS - 1 };
	scheduler__for_each(thread, scheduler) {
		thread->held_ns = xcalloc(count, sizeof(u64));
		enter(scheduler, thread, SIMULATED_RUNNABLE);
		begin_action(scheduler, thread);
		if (thread != scheduler->threads)
			simulated_recorder__fork(&scheduler->recorder, number_of(scheduler, thread),
						 scheduler->now);
	}
	give_cpu(scheduler, scheduler->threads, options->cpus - 1);
}

struct simulation simulation__run(const struct simulation_options *options)
{
	struct simulation result = { .start_time = START_TIME };
	struct scheduler scheduler = { options, &result, .now = START_TIME, .seed = options->seed,
				       .quota_left_ns = options->quota_ns ?: UINT64_MAX - 1 };

	assert_between(options->cpus, 1, MOST_SIMULATED_CPUS);
	simulated_recorder__init(&scheduler.recorder, options, START_TIME);
	result.recording = scheduler.recorder.recording;
	result.kallsyms = simulated_program__kallsyms(scheduler.recorder.program);
	start_threads(&scheduler);
	for (size_t i = 0; i < SIMULATED_OBJECTS; i++) {
		scheduler.locks[i].owner = NOBODY;
		result.held_ns[i] = xcalloc(result.thread_count, sizeof(u64));
	}
	while (scheduler.threads[0].state != SIMULATED_DONE)
		step(&scheduler);
	result.end_time = scheduler.now;
	simulated_recorder__quota(&scheduler.recorder, scheduler.now, result.times.throttled_ns);
	scheduler__for_each(thread, &scheduler)
		free(thread->held_ns);
	free(scheduler.threads);
	vector__exit(&scheduler.joins);
	return result;
}

void simulation__exit(struct simulation *simulation)
{
	recording__delete(&simulation->recording);
	vector__exit(&simulation->waits);
	for (size_t i = 0; i < SIMULATED_OBJECTS; i++)
		free(simulation->held_ns[i]);
}
