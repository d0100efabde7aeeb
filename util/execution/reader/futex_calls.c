// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/futex_calls.h"

#include <errno.h>

enum {
	/* These are the kernel's own results for a call that it means to restart. */
	FIRST_RESTART = 512,
	LAST_RESTART = 516,
};

void futex_calls__exit(struct futex_calls *calls)
{
	futex_callers__exit(&calls->callers);
	awaited_futexes__exit(&calls->futexes);
}

static struct lock_id futex_of(const struct sleep *sleep)
{
	return (struct lock_id){ sleep->call.address, sleep->task->space->id };
}

static void begin_sleep(struct futex_calls *calls, struct futex_caller *caller, struct sleep sleep)
{
	struct awaited_futex *futex = awaited_futexes__at(&calls->futexes, futex_of(&sleep));

	sleep.follows_last = caller->last_call_waited && sleep.stack == caller->sleep.stack;
	*caller = (struct futex_caller){ sleep, .is_asleep = true, .last_call_waited = true };
	futex->sleepers++;
	futex->latest_sleep = sleep;
	if (calls->listener.begin)
		calls->listener.begin(calls->listener.context, &sleep, sleep.start);
}

static void end_sleep(struct futex_calls *calls, struct futex_caller *caller, u64 time,
		      enum sleep_end end)
{
	struct lock_id id = futex_of(&caller->sleep);

	if (!--awaited_futexes__at(&calls->futexes, id)->sleepers)
		awaited_futexes__remove(&calls->futexes, id);
	caller->is_asleep = false;
	calls->listener.end(calls->listener.context, &caller->sleep, time, end);
}

static void see_return(struct futex_calls *calls, struct futex_caller *caller, u64 time, int errnum)
{
	struct sleep *sleep = &caller->sleep;
	const struct awaited_futex *futex = awaited_futexes__at(&calls->futexes, futex_of(sleep));

	if (errnum == EINTR || (errnum >= FIRST_RESTART && errnum <= LAST_RESTART)) {
		sleep->waker.kind = WAKER_SIGNAL;
		caller->interrupted_time = time;
	} else if (errnum == ETIMEDOUT) {
		sleep->waker.kind = WAKER_INTERRUPT;
		caller->last_call_waited = false;
	} else if (!errnum && futex->wake_time >= sleep->start) {
		sleep->woken = futex->wake_time;
		sleep->waker = futex->waker;
		sleep->wake_call = futex->wake_call;
	}
	end_sleep(calls, caller, time, errnum == EAGAIN ? SLEEP_AVERTED : SLEEP_FINISHED);
}

/* @call describes the waking call as if it were a sleep. */
static void see_wake_call(struct futex_calls *calls, const struct sleep *call)
{
	struct awaited_futex *futex = awaited_futexes__find(&calls->futexes, futex_of(call));

	if (!futex)
		return;
	futex->wake_time = call->start;
	futex->waker = (struct waker){ call->stack, call->task->id, WAKER_THREAD };
	futex->wake_call = call->call;
	if (calls->listener.release)
		calls->listener.release(calls->listener.context, &futex->latest_sleep,
					&futex->waker, call->start);
}

static void see_call(struct futex_calls *calls, struct futex_caller *caller, u64 time,
		     const struct lock_event *event)
{
	const struct sleep call = {
		machine__task(calls->machine, event->task),
		time,
		.is_seen = true,
		.stack = event->stack,
		.call_type = LOCK_FUTEX,
		.call = { event->address, event->operation, event->value },
		.is_stack_cut = event->is_stack_cut,
	};

	if (caller->is_asleep)
		end_sleep(calls, caller, time, SLEEP_BROKEN);
	if (futex_call__waits(&call.call)) {
		begin_sleep(calls, caller, call);
		return;
	}
	caller->last_call_waited = false;
	caller->interrupted_time = 0;
	if (futex_call__wakes(&call.call))
		see_wake_call(calls, &call);
}

void futex_calls__step(struct futex_calls *calls, u64 time, const struct lock_event *event)
{
	if (event->actor & ACTOR_CPU)
		return;

	struct futex_caller *caller = futex_callers__at(&calls->callers, event->actor);

	if (event->step == STEP_FUTEX_RETURN && caller->is_asleep)
		see_return(calls, caller, time, (int)-event->value);
	else if (event->step == STEP_FUTEX_CALL ||
		 (event->step == STEP_SEEN_ASLEEP && event->address && !caller->is_asleep))
		see_call(calls, caller, time, event);
}

/* A thread that is killed comes out of its call as if to restart it, and makes no other. */
void futex_calls__finish(struct futex_calls *calls, u64 time)
{
	map__for_each(entry, &calls->callers) {
		struct futex_caller *caller = &entry->value;

		if (caller->is_asleep)
			end_sleep(calls, caller, time, SLEEP_UNFINISHED);
		else if (caller->interrupted_time && calls->listener.change)
			calls->listener.change(calls->listener.context, caller->sleep.task,
					       THREAD_EXITED, caller->interrupted_time);
	}
}

const struct sleep *futex_calls__sleep_of(const struct futex_calls *calls, const struct task *task)
{
	const struct futex_caller *caller = futex_callers__find(&calls->callers, task->thread);

	return caller && caller->is_asleep ? &caller->sleep : NULL;
}
