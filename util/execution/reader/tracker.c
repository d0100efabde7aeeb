// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/tracker.h"

#include "execution/thresholds.h"

enum {
	PAGE = 4096
};

struct tracked_thread {
	struct sleep sleep;
	bool is_asleep;
	bool is_refused; /* since /proc last showed it */

	/* The stack of a sleep in futex_waitv(), until a wake-up shows which futex it was for. */
	const struct stack *vector_stack;

	struct lock_event about_to_sleep; /* it has no stack if there is none */
	struct lock_event early_wake;
	u64 early_wake_time;
	struct wake_up bare_wake; /* It counts only if no wake-up with a stack follows it. */

	u64 kernel_lock, kernel_wait_since, off_cpu_ns; /* of its outermost wait in the kernel */
};

static const struct task *task_of(const struct sleep_tracker *tracker, u32 id)
{
	return machine__task(tracker->states.session->machine, id);
}

static struct futex_call futex_call_of(const struct lock_event *event,
				       enum futex_interface interface)
{
	if (event->step == STEP_SEEN_ASLEEP)
		return (struct futex_call){ event->address, event->operation, event->value };
	return futex_call__of(interface ?: FUTEX_INTERFACE_CLASSIC,
			      (const u64[]){ event->address, event->arguments[0],
					     event->arguments[1], event->arguments[2] });
}

/* Without the kernel's symbols, only the arguments can tell a futex from other calls. */
static enum lock_type type_of_call(const struct lock_event *event, const struct lock_site *site,
				   const struct futex_call *call)
{
	if (event->step == STEP_SEEN_ASLEEP && event->call_type)
		return event->call_type;
	if (site->call.type)
		return site->call.type;
	return call->address >= PAGE && call->address % sizeof(u32) == 0 && futex_call__waits(call)
		       ? LOCK_FUTEX
		       : LOCK_OTHER_WAIT;
}

static void announce(struct sleep_tracker *tracker, struct tracked_thread *thread, u64 time)
{
	thread->vector_stack = NULL;
	thread->sleep.is_seen = true;
	if (tracker->listener.begin)
		tracker->listener.begin(tracker->listener.context, &thread->sleep, time);
}

static void describe(struct sleep_tracker *tracker, struct tracked_thread *thread,
		     const struct lock_event *event, u64 time)
{
	struct sleep *sleep = &thread->sleep;

	if (!event->stack)
		return;
	if (event->step == STEP_SEEN_ASLEEP && event->call_name)
		sites__note_call(tracker->sites, event->stack, event->call_name);

	const struct lock_site *site = sites__of(tracker->sites, event->stack, true);
	const struct futex_call call = futex_call_of(event, site->call.futex);

	sleep->is_stack_cut = event->is_stack_cut;
	if (site->call.futex == FUTEX_INTERFACE_VECTOR) {
		thread->vector_stack = event->stack;
		return;
	}
	sleep->stack = event->stack;
	sleep->call_type = type_of_call(event, site, &call);
	if (sleep->call_type == LOCK_FUTEX && futex_call__waits(&call))
		sleep->call = call;
	sleep->is_on_own_stack = event->is_on_own_stack;
	announce(tracker, thread, time);
}

/* Describes a sleep in futex_waitv(), if one is under way. @wake_up is NULL if none was seen. */
static void describe_vector_wait(struct sleep_tracker *tracker, struct tracked_thread *thread,
				 const struct lock_event *wake_up)
{
	struct sleep *sleep = &thread->sleep;

	if (!thread->vector_stack)
		return;
	sleep->stack = thread->vector_stack;
	sleep->call_type = LOCK_FUTEX;
	if (wake_up && !wake_up->is_from_interrupt && wake_up->address >= PAGE &&
	    wake_up->address % sizeof(u32) == 0)
		sleep->call = futex_call__of_wait(wake_up->address, 0, 0);
	announce(tracker, thread, sleep->start);
}

/*
 * In another process the futex has another address, but the same place in its page. A waker's
 * sample does not name its system call, and futex_wake() has no operation among its arguments. So
 * the very place of the futex is evidence enough.
 */
static bool wakes_futex_of(const struct sleep *sleep)
{
	u64 distance = sleep->wake_call.address - sleep->call.address;

	if (sleep->wake_call.address >= PAGE && distance % PAGE == 0)
		return true;
	return futex_call__wakes(&sleep->wake_call) &&
	       (distance + LARGEST_LOCK) % PAGE < 2 * (u64)LARGEST_LOCK;
}

static void wake(struct sleep_tracker *tracker, struct sleep *sleep, const struct lock_event *event,
		 u64 time)
{
	sleep->woken = time;
	sleep->wake_up = (struct wake_up){ time, event->task, event->wake_context };
	sleep->wake_call = futex_call_of(event, FUTEX_INTERFACE_CLASSIC);
	sleep->waker = (struct waker){ .kind = WAKER_INTERRUPT };
	if (!event->is_from_interrupt)
		sleep->waker = (struct waker){ event->stack, event->task,
					       !sleep->call.address || wakes_futex_of(sleep)
						       ? WAKER_THREAD
						       : WAKER_SIGNAL };
	if (tracker->listener.wake)
		tracker->listener.wake(tracker->listener.context, sleep);
}

static void see_wake_up(struct sleep_tracker *tracker, u64 time, const struct lock_event *event)
{
	const u32 *known = thread_by_kernel_tid__find(&tracker->kernel_tids, event->kernel_tid);
	const struct task *named =
		machine__task_at(tracker->states.session->machine, event->kernel_tid, time);

	if (!known && named->tid != event->kernel_tid)
		return;

	struct tracked_thread *thread = &tracker->threads[known ? *known : named->thread];

	/* The kernel sends it twice if both threads are recorded. */
	if (event->step == STEP_BARE_WAKE) {
		thread->bare_wake = (struct wake_up){ time, event->task, event->wake_context };
	} else if (thread->is_asleep && !thread->sleep.woken) {
		describe_vector_wait(tracker, thread, event);
		wake(tracker, &thread->sleep, event, time);
	} else if (!thread->is_asleep) {
		thread->early_wake = *event;
		thread->early_wake_time = time;
	}
}

static bool was_woken_early(const struct tracked_thread *thread)
{
	return thread->early_wake_time &&
	       thread->sleep.start - thread->early_wake_time < LONGEST_SWITCH_NS;
}

static void wake_without_stack(struct sleep_tracker *tracker, struct tracked_thread *thread)
{
	struct sleep *sleep = &thread->sleep;

	sleep->wake_up = thread->bare_wake;
	sleep->woken = MAX(sleep->wake_up.time, sleep->start);
	if (tracker->listener.wake)
		tracker->listener.wake(tracker->listener.context, sleep);
}

/* A wake-up comes at most a few turns of the scheduler before its thread runs. */
static bool would_see_wake_up(const struct sleep_tracker *tracker, const struct sleep *sleep,
			      u64 time)
{
	u64 since = MAX(sleep->start, time - MIN(time, (u64)LONGEST_QUEUEING_NS));

	return tracker->wake_ups_since <= since &&
	       !session__has_gap(tracker->states.session, since, time);
}

static void end_sleep(struct sleep_tracker *tracker, struct tracked_thread *thread, u64 time,
		      bool is_finished)
{
	struct sleep *sleep = &thread->sleep;

	if (!sleep->woken && is_finished && was_woken_early(thread))
		wake(tracker, sleep, &thread->early_wake, sleep->start);
	if (!sleep->woken && thread->bare_wake.time &&
	    thread->bare_wake.time + LONGEST_SWITCH_NS > sleep->start)
		wake_without_stack(tracker, thread);
	if (!sleep->woken && would_see_wake_up(tracker, sleep, time))
		sleep->wake_up.context = WAKE_FROM_OUTSIDE;
	thread->bare_wake.time = 0;
	thread->is_asleep = false;
	sleep->is_refused = thread->is_refused;
	tracker->listener.end(tracker->listener.context, sleep, time,
			      is_finished ? SLEEP_FINISHED : SLEEP_UNFINISHED);
}

/* Returns the kernel's lock that the thread waits for, or 0. A pause hides the end of a wait. */
static u64 kernel_lock_of(const struct sleep_tracker *tracker, const struct tracked_thread *thread)
{
	return thread->kernel_wait_since >= tracker->watched_since ? thread->kernel_lock : 0;
}

static void see_change(void *context, const struct thread_history *history, enum thread_state next,
		       u64 time)
{
	struct sleep_tracker *tracker = context;
	const struct task *task = task_of(tracker, history->task);
	struct tracked_thread *thread = &tracker->threads[task->thread];

	describe_vector_wait(tracker, thread, was_woken_early(thread) ? &thread->early_wake : NULL);
	if (history->state != THREAD_RUNNING && thread->kernel_lock)
		thread->off_cpu_ns += time - MAX(history->since, thread->kernel_wait_since);
	if (thread->is_asleep)
		end_sleep(tracker, thread, time, next != THREAD_UNKNOWN);
	thread->is_asleep = next == THREAD_ASLEEP;
	if (thread->is_asleep)
		thread->sleep = (struct sleep){ task, time,
						.kernel_lock = kernel_lock_of(tracker, thread) };
	if (tracker->listener.change)
		tracker->listener.change(tracker->listener.context, task, next, time);
	if (thread->is_asleep)
		describe(tracker, thread, &thread->about_to_sleep, time);
	else
		thread->early_wake_time = 0;
	thread->about_to_sleep.stack = NULL;
}

static void step_in_kernel(struct sleep_tracker *tracker, struct tracked_thread *thread, u64 time,
			   const struct lock_event *event)
{
	thread->kernel_lock = kernel_lock_of(tracker, thread);
	if (event->step == STEP_WAIT) {
		if (thread->kernel_lock &&
		    !session__has_gap(tracker->states.session, thread->kernel_wait_since, time))
			return;
		thread->kernel_lock = event->address;
		thread->kernel_wait_since = time;
		thread->off_cpu_ns = 0;
	} else if (thread->kernel_lock && event->address == thread->kernel_lock) {
		u64 ns = time - thread->kernel_wait_since;

		thread->kernel_lock = 0;
		if (tracker->listener.spin_in_kernel)
			tracker->listener.spin_in_kernel(tracker->listener.context,
							 task_of(tracker, event->task), time,
							 ns - MIN(ns, thread->off_cpu_ns));
	}
}

void sleep_tracker__step(struct sleep_tracker *tracker, u64 time, const struct lock_event *event)
{
	const struct task *task = task_of(tracker, event->task);
	struct tracked_thread *thread = &tracker->threads[task->thread];

	if (event->step == STEP_WAKE || event->step == STEP_BARE_WAKE)
		see_wake_up(tracker, time, event);
	if (event->step == STEP_WAKE_UPS_PAUSE || event->step == STEP_WAKE_UPS_RESUME)
		tracker->wake_ups_since = event->step == STEP_WAKE_UPS_PAUSE ? UINT64_MAX : time;
	if (event->step >= STEP_PAUSE)
		tracker->watched_since = event->step == STEP_PAUSE ? UINT64_MAX : time;
	if (event->actor & ACTOR_CPU)
		return;
	if (event->step == STEP_SLEEP) {
		*thread_by_kernel_tid__at(&tracker->kernel_tids, event->kernel_tid) = task->thread;
		thread_states__assume(&tracker->states, task, THREAD_RUNNING);
		thread->about_to_sleep = *event;
	} else if (event->step == STEP_SEEN_ASLEEP) {
		thread_states__assume(&tracker->states, task, THREAD_ASLEEP);
		if (thread->is_asleep && !thread->sleep.is_seen && !thread->sleep.woken)
			describe(tracker, thread, event, time);
		thread->is_refused = false;
	} else if (event->step == STEP_REFUSED) {
		thread->is_refused = true;
	} else if (event->step == STEP_SEEN_WOKEN && thread->is_asleep && !thread->sleep.woken) {
		thread->sleep.woken = time;
		if (tracker->listener.wake)
			tracker->listener.wake(tracker->listener.context, &thread->sleep);
	} else if (event->step < STEP_FUTEX_CALL && event->step != STEP_WAITER) {
		step_in_kernel(tracker, thread, time, event);
	}
}

void sleep_tracker__subscribe(struct sleep_tracker *tracker, struct scan *scan)
{
	tracker->threads =
		xcalloc(machine__task_count(scan->session->machine), sizeof(*tracker->threads));
	tracker->states.listener = see_change;
	tracker->states.listener_context = tracker;
	thread_states__subscribe(&tracker->states, scan);
}

void sleep_tracker__exit(struct sleep_tracker *tracker)
{
	thread_states__exit(&tracker->states);
	thread_by_kernel_tid__exit(&tracker->kernel_tids);
	free(tracker->threads);
}

const struct sleep *sleep_tracker__sleep_of(const struct sleep_tracker *tracker,
					    const struct task *task)
{
	const struct tracked_thread *thread = &tracker->threads[task->thread];

	return thread->is_asleep ? &thread->sleep : NULL;
}

bool sleep_tracker__waits_in_kernel(const struct sleep_tracker *tracker, const struct task *task)
{
	return kernel_lock_of(tracker, &tracker->threads[task->thread]);
}
