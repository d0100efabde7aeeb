// SPDX-License-Identifier: GPL-2.0-only
#include "execution/replay/dependencies.h"

#include "execution/thresholds.h"

enum {
	/* Inference looks at no more than so many of the threads that ran last. */
	RECENT_RUNS = 64
};

struct followed_lane {
	u32 last_run;	       /* the position of its latest period on a CPU, or NO_PERIOD */
	u32 last_sleep;	       /* likewise */
	u64 awake_ns;	       /* It has been on a CPU for so long since that sleep. */
	bool has_started_work; /* Since then, it has woken or forked a thread that works. */
};

struct dependency_finder {
	const struct execution *execution;
	struct window *window;
	struct followed_lane *lanes;
	u32 recent[RECENT_RUNS]; /* lanes, with the one that last began to work first */
	size_t recent_count;
};

static struct kept_period *period_at(const struct dependency_finder *finder, u32 position)
{
	return position == NO_PERIOD ? NULL : &finder->window->periods.items[position];
}

static bool works(const struct dependency_finder *finder, const struct kept_period *period)
{
	return execution__works(finder->execution, window__actor(finder->window, period));
}

static u32 last_run_of(const struct dependency_finder *finder, u32 actor)
{
	const u32 *lane = lane_numbers__find(&finder->window->lanes_by_actor, actor);

	return lane ? finder->lanes[*lane].last_run : NO_PERIOD;
}

static void note_run(struct dependency_finder *finder, u32 lane)
{
	size_t at = 0;

	while (at < finder->recent_count && finder->recent[at] != lane)
		at++;
	finder->recent_count += at == finder->recent_count && at < RECENT_RUNS;
	memmove(finder->recent + 1, finder->recent,
		MIN(at, (size_t)RECENT_RUNS - 1) * sizeof(*finder->recent));
	finder->recent[0] = lane;
}

/* The idle workers of a pool don't wake each other. Those that wait for a lock or a barrier do. */
static bool is_fellow_idler(const struct dependency_finder *finder, u32 lane,
			    const struct kept_period *wait)
{
	const struct kept_period *sleep = period_at(finder, finder->lanes[lane].last_sleep);

	return sleep && sleep->object == wait->object && wait->type != LOCK_NOT_SAMPLED &&
	       wait->purpose != PURPOSE_LOCK && wait->purpose != PURPOSE_BARRIER;
}

static bool has_exited_before(const struct dependency_finder *finder, const struct kept_period *run,
			      const struct kept_period *wait)
{
	const struct window_lane *lane = &finder->window->lanes.items[run->lane];

	return lane->ends_in_exit && lane->last == window__position(finder->window, run) &&
	       wait->end - run->end < LONGEST_EXIT_NS;
}

/* A thread that is likelier to have ended @wait gets a higher number, and one that can't gets 0. */
static u64 rate_candidate(const struct dependency_finder *finder, const struct kept_period *run,
			  const struct kept_period *wait)
{
	enum {
		STOPPED_EARLIER = 1,
		IS_RUNNING,
		HAS_JUST_STOPPED,
		IS_OF_OTHER_KIND = 4,
		HAS_EXITED = 8
	};

	if (run->lane == wait->lane || run->end <= wait->start || run->state != ACTOR_WORKING)
		return 0;

	u64 rating = run->end > wait->end			   ? IS_RUNNING
		     : wait->end - run->end < LONGEST_HAND_OVER_NS ? HAS_JUST_STOPPED
								   : STOPPED_EARLIER;

	if (!is_fellow_idler(finder, run->lane, wait))
		rating += IS_OF_OTHER_KIND;
	if ((kept_period__joins(wait) || wait->wake_context == WAKE_FROM_OUTSIDE) &&
	    has_exited_before(finder, run, wait))
		rating += HAS_EXITED;
	return rating;
}

static u32 infer_enabler(const struct dependency_finder *finder, const struct kept_period *wait)
{
	const struct kept_period *best = NULL;
	u64 best_rating = 0;

	for (size_t i = 0; i < finder->recent_count; i++) {
		const struct kept_period *run =
			period_at(finder, finder->lanes[finder->recent[i]].last_run);
		u64 rating = rate_candidate(finder, run, wait);

		if (rating > best_rating ||
		    (best && rating == best_rating && run->end > best->end)) {
			best = run;
			best_rating = rating;
		}
	}
	return best ? window__position(finder->window, best) : NO_PERIOD;
}

/* A poll that no recorded thread ended may have got something from another program. */
bool kept_period__is_timed(const struct kept_period *sleep)
{
	if (sleep->type == LOCK_TIMER || sleep->purpose != PURPOSE_EVENT ||
	    kept_period__joins(sleep))
		return sleep->type == LOCK_TIMER;
	return sleep->wake_context == WAKE_IN_INTERRUPT ||
	       (sleep->wake_context == WAKE_FROM_OUTSIDE && sleep->type != LOCK_POLL);
}

/*
 * A soft interrupt delivers what the thread under it has sent, but also ends timers and disk I/O.
 */
static bool was_woken_by_thread(const struct kept_period *sleep)
{
	bool may_be_socket = sleep->type == LOCK_SOCKET || sleep->type == LOCK_POLL ||
			     sleep->type == LOCK_NOT_SAMPLED;

	return sleep->waker && (sleep->wake_context == WAKE_IN_THREAD ||
				(sleep->wake_context == WAKE_IN_SOFTIRQ && may_be_socket));
}

/* The clients of a server that goes on after the recording are seldom among its own threads. */
static bool needs_inference(const struct dependency_finder *finder, const struct kept_period *sleep)
{
	bool may_have_client =
		(sleep->type == LOCK_SOCKET || sleep->type == LOCK_POLL) &&
		!finder->execution->actors[window__actor(finder->window, sleep)].ends_in_exit;

	if (sleep->purpose == PURPOSE_LOCK || kept_period__joins(sleep))
		return true;
	return sleep->wake_context == WAKE_UNSEEN && sleep->type != LOCK_TIMER &&
	       sleep->purpose != PURPOSE_DISK && !may_have_client;
}

static void set_enabler(struct dependency_finder *finder, struct kept_period *period, u32 enabler)
{
	period->enabler = enabler;
	if (enabler != NO_PERIOD && works(finder, period))
		finder->lanes[period_at(finder, enabler)->lane].has_started_work = true;
}

/* A process closes its pipes and sockets only after it has been reported as ended. */
static bool may_follow_exit(const struct dependency_finder *finder, const struct kept_period *sleep,
			    u32 enabler)
{
	return enabler != NO_PERIOD && sleep->type != LOCK_TIMER &&
	       sleep->purpose != PURPOSE_DISK && sleep->wake_context == WAKE_FROM_OUTSIDE &&
	       has_exited_before(finder, period_at(finder, enabler), sleep);
}

static void end_sleep(struct dependency_finder *finder, struct kept_period *sleep)
{
	if (was_woken_by_thread(sleep)) {
		set_enabler(finder, sleep,
			    last_run_of(finder,
					execution__task(finder->execution, sleep->waker)->thread));
		return;
	}

	u32 likeliest = infer_enabler(finder, sleep);

	if (needs_inference(finder, sleep) || may_follow_exit(finder, sleep, likeliest)) {
		set_enabler(finder, sleep, likeliest);
	} else if (sleep->purpose == PURPOSE_EVENT) {
		sleep->enabler = likeliest;
		sleep->is_polling = true; /* until the thread shows otherwise */
	}
}

/* Decides whether the lane's last sleep was polling, now that it is known what came of it. */
static void judge_polling(struct dependency_finder *finder, struct followed_lane *lane)
{
	struct kept_period *sleep = period_at(finder, lane->last_sleep);

	if (!sleep || !sleep->is_polling)
		return;
	sleep->is_polling =
		!lane->has_started_work &&
		(!works(finder, sleep) ||
		 percent_of(lane->awake_ns, sleep->end - sleep->start) < LEAST_WORK_PERCENT);
	sleep->enabler = sleep->is_polling ? sleep->enabler : NO_PERIOD;
}

static void see_period(struct dependency_finder *finder, struct kept_period *period)
{
	struct followed_lane *lane = &finder->lanes[period->lane];
	struct kept_period *previous = window__previous(finder->window, period);
	u32 actor = window__actor(finder->window, period);

	if (previous && previous->state == ACTOR_ASLEEP)
		end_sleep(finder, previous);
	else if (previous && previous->state == ACTOR_BUSY_WAITING)
		previous->enabler = infer_enabler(finder, previous);
	else if (!previous && period->state == ACTOR_RUNNABLE &&
		 period->start > finder->window->start)
		set_enabler(finder, period,
			    last_run_of(finder, execution__task(finder->execution, actor)->parent));

	if (kept_period__is_on_cpu(period)) {
		lane->last_run = window__position(finder->window, period);
		lane->awake_ns += period->end - period->start;
		note_run(finder, period->lane);
	} else if (period->state == ACTOR_ASLEEP) {
		judge_polling(finder, lane);
		*lane = (struct followed_lane){ lane->last_run, .last_sleep = window__position(
									finder->window, period) };
	}
}

void window__find_dependencies(struct window *window, const struct execution *execution)
{
	AUTO_FREE struct followed_lane *lanes = xcalloc(window->lanes.count + 1, sizeof(*lanes));
	struct dependency_finder finder = { execution, window, .lanes = lanes };

	for (u32 i = 0; i < window->lanes.count; i++)
		lanes[i].last_run = lanes[i].last_sleep = NO_PERIOD;
	vector__for_each(period, &window->periods)
		see_period(&finder, period);
	for (u32 i = 0; i < window->lanes.count; i++)
		judge_polling(&finder, &finder.lanes[i]);
}
