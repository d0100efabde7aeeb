// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/throttle.h"

#include <sys/resource.h>

#include "base/parallel.h"
#include "data/lock_events.h"
#include "data/side_band.h"
#include "record/clock.h"
#include "record/kernel_files.h"
#include "record/sources/event_switch.h"

enum {
	/* The allowances, in thousandths of one CPU. */
	STACKS_PER_BUSY_CPU = 6,
	STACKS_WITH_FREE_CPU = 120,
	SPINLOCKS_PER_CPU = 2,
	THREAD_STARTS = 25,
	WAKE_UPS_PER_CPU = 6,

	/* The largest balances, which a short burst may use up. */
	STACKS_BURST_NS = 20000000,
	SPINLOCKS_BURST_NS = 4000000,
	THREAD_STARTS_BURST_NS = 10000000,
	WAKE_UPS_BURST_NS = 20000000,

	/*
	 * Events are switched on again with these balances. A replay needs thousands of wake-ups.
	 */
	WINDOW_NS = 2000000,
	WAKE_UPS_WINDOW_NS = 8000000,

	LOAD_INTERVAL_NS = 100000000,
	HOLD_AFTER_SLEEP_NS = 500000000,

	/* Exits fill no ring, and so would not wake the recorder. */
	THREAD_STARTS_POLL_NS = 4000000,

	/* A ring of usual size fills in milliseconds, so the recorder must be quick to wake. */
	WAKEUP_BYTES = 512 << 10,
	LARGEST_BACKLOG =
		128 << 10, /* that may still have to be written when stacks come on again */
	MOST_DEFERRALS = 4,
	RECORDER_NICENESS = -10,
};

struct token_bucket {
	s64 balance_ns, burst_ns, window_ns;
	u64 allowance;
};

static struct token_bucket token_bucket__full(s64 burst_ns, s64 window_ns, u64 allowance)
{
	return (struct token_bucket){ burst_ns, burst_ns, window_ns, allowance };
}

/* A thread's latest contention event. */
struct kernel_wait {
	u64 time;
	bool may_sleep; /* it began a wait for a lock that is no spinlock */
};

DEFINE_MAP(kernel_waits, u32, struct kernel_wait);

struct throttle {
	const event_list *events;
	const struct evlist *evlist;
	struct event_switch switcher;
	struct token_bucket stacks, spinlocks, thread_starts, wake_ups;
	s64 thread_start_ns; /* what a new thread costs, for the tracepoints that it inherits */
	u64 refill_time;
	u64 backlog;		/* the bytes that were seen since the last poll */
	unsigned int deferrals; /* of switching the stacks on */

	u64 on_since, on_until;	 /* the latest window with stacks; its records are read later */
	u64 load_since, idle_ns; /* the machine's idle time up to then */
	struct kernel_waits waits;
	u64 hold_until; /* contention events stay on */
};

static void throttle__delete(void *state)
{
	struct throttle *throttle = state;

	event_switch__exit(&throttle->switcher);
	kernel_waits__exit(&throttle->waits);
	free(throttle);
}

static struct error *add_events(void *state, event_list *events,
				const struct record_settings *settings UNUSED,
				struct notes *notes UNUSED)
{
	((struct throttle *)state)->events = events;
	vector__for_each(event, events) {
		event->attr.watermark = 1;
		event->attr.wakeup_watermark = WAKEUP_BYTES;
		if (event->throttles && event->attr.type == PERF_TYPE_TRACEPOINT)
			event->throttles |= THROTTLE_THREAD_STARTS;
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
static void start(void *state, const struct source_context *context)
{
	struct throttle *throttle = state;

	setpriority(PRIO_PROCESS, 0, RECORDER_NICENESS);
	throttle->evlist = context->evlist;
	throttle->stacks = token_bucket__full(STACKS_BURST_NS, WINDOW_NS, STACKS_WITH_FREE_CPU);
	throttle->spinlocks = token_bucket__full(SPINLOCKS_BURST_NS, WINDOW_NS,
						 (u64)SPINLOCKS_PER_CPU * parallel__cpus());
	throttle->thread_starts =
		token_bucket__full(THREAD_STARTS_BURST_NS, WINDOW_NS, THREAD_STARTS);
	throttle->wake_ups = token_bucket__full(WAKE_UPS_BURST_NS, WAKE_UPS_WINDOW_NS,
						(u64)WAKE_UPS_PER_CPU * parallel__cpus());
	throttle->on_until = UINT64_MAX;
	throttle->idle_ns = read_idle_ns();
	throttle->refill_time = throttle->load_since = clock__read(SHARED_CLOCK);
	vector__for_each(event, throttle->events) {
		if (event->throttles & THROTTLE_THREAD_STARTS && event->attr.inherit)
			throttle->thread_start_ns += INHERITED_TRACEPOINT_COST_NS *
						     (s64)open_events__ring_count(context->events);
	}
	event_switch__init(&throttle->switcher, throttle->events);
}

static bool is_for_spinlock(const struct throttle *throttle, struct record record)
{
	struct sample sample;

	if (!sample__decode(&sample, throttle->evlist, &record))
		return false;
	cursor__bytes(&sample.raw, CONTENTION_FLAGS_OFFSET);
	return (cursor__u32(&sample.raw) & (CONTENTION_SPIN | CONTENTION_MUTEX)) == CONTENTION_SPIN;
}

static void see_contention(struct throttle *throttle, const struct record *record,
			   const struct stamp *stamp, bool begins)
{
	struct kernel_wait *latest = kernel_waits__at(&throttle->waits, stamp->tid);
	bool spins = begins && is_for_spinlock(throttle, *record);

	if (spins)
		throttle->spinlocks.balance_ns -= 2 * (s64)SAMPLE_COST_NS;
	if (stamp->time >= latest->time)
		*latest = (struct kernel_wait){ stamp->time, begins && !spins };
}

static void see_record(void *state, const struct record *record, const struct stamp *stamp)
{
	struct throttle *throttle = state;
	struct lost_record lost;

	event_switch__see_record(&throttle->switcher, record, stamp);
	throttle->backlog += record->size;
	if (record->type == PERF_RECORD_EXIT &&
	    !(throttle->switcher.reasons & THROTTLE_THREAD_STARTS))
		throttle->thread_starts.balance_ns -= throttle->thread_start_ns;
	if (record->type == PERF_RECORD_SWITCH && stamp->time > throttle->on_since &&
	    stamp->time < throttle->on_until)
		throttle->stacks.balance_ns -= TIMER_SWITCH_COST_NS;
	if (record->type == PERF_RECORD_LOST && lost_record__decode(&lost, record) &&
	    !(throttle->switcher.reasons & THROTTLE_STACKS))
		throttle->stacks.balance_ns -=
			(s64)MIN(lost.count, (u64)STACKS_BURST_NS / SAMPLE_COST_NS) *
			SAMPLE_COST_NS;
	if (record->type != PERF_RECORD_SAMPLE)
		return;

	const struct event *event = &throttle->events->items[stamp->evsel->index];

	if (event->has_free_samples)
		return;
	if (event->throttles & THROTTLE_STACKS)
		throttle->stacks.balance_ns -= SAMPLE_COST_NS + record->size / COPIED_BYTES_PER_NS;
	else if (event->throttles & THROTTLE_WAKE_UPS)
		throttle->wake_ups.balance_ns -= WAKE_UP_COST_NS;
	else if (event->throttles)
		see_contention(throttle, record, stamp, event == throttle->switcher.wait_begins);
}

static void update_allowance(struct throttle *throttle, u64 now)
{
	u64 elapsed = now - throttle->load_since, cpus = parallel__cpus();

	if (elapsed < LOAD_INTERVAL_NS)
		return;

	/* A server's clients are not recorded, but may well use up the other CPUs. */
	u64 idle_ns = read_idle_ns();
	bool has_free_cpu =
		idle_ns - throttle->idle_ns >= elapsed * MIN(cpus, 3) / 2 - elapsed / 10;

	throttle->stacks.allowance = MIN(has_free_cpu ? UINT64_MAX : cpus * STACKS_PER_BUSY_CPU,
					 (u64)STACKS_WITH_FREE_CPU);
	throttle->load_since = now;
	throttle->idle_ns = idle_ns;
}

/* Returns whether the bucket's events are to be off. */
static bool token_bucket__refill(struct token_bucket *bucket, u64 elapsed_ns, bool is_off)
{
	bucket->balance_ns += (s64)(elapsed_ns * bucket->allowance / 1000);
	bucket->balance_ns = MIN(bucket->balance_ns, bucket->burst_ns);
	return bucket->balance_ns < (is_off ? bucket->window_ns : 0);
}

static u64 token_bucket__time_to_window(const struct token_bucket *bucket)
{
	return (u64)MAX(bucket->window_ns - bucket->balance_ns, 0) * 1000 / bucket->allowance;
}

/* Looking only now and then finds sleepers as often as there are any, however short their waits. */
static bool has_kernel_sleepers(struct throttle *throttle, u64 now)
{
	for (size_t i = map__count(&throttle->waits); i--;) {
		const struct kernel_waits_entry *wait = &throttle->waits.entries.items[i];

		if (wait->value.may_sleep && !reasons__pause_contention(throttle->switcher.reasons))
			throttle->hold_until = now + HOLD_AFTER_SLEEP_NS;
		else
			kernel_waits__remove(&throttle->waits, wait->key);
	}
	return now < throttle->hold_until;
}

static void switch_events(struct throttle *throttle, const struct source_context *context,
			  unsigned int reasons)
{
	unsigned int before = throttle->switcher.reasons;
	u64 start_ns = clock__read(CLOCK_THREAD_CPUTIME_ID);

	if (before & ~reasons & THROTTLE_STACKS) {
		throttle->on_since = clock__read(SHARED_CLOCK);
		throttle->on_until = UINT64_MAX;
	}
	event_switch__set(&throttle->switcher, context, reasons);
	if (reasons & ~before & THROTTLE_STACKS)
		throttle->on_until = clock__read(SHARED_CLOCK);

	/* On many threads and CPUs, switching takes long itself, and so is paid for too. */
	((before ^ reasons) & THROTTLE_THREAD_STARTS ? &throttle->thread_starts : &throttle->stacks)
		->balance_ns -= (s64)(clock__read(CLOCK_THREAD_CPUTIME_ID) - start_ns);
}

/*
 * Opening the tracepoints again costs as much for each thread as inheriting them. So they are
 * closed only once the threads that have ended cost more than those that remain would.
 */
static bool starts_too_many_threads(struct throttle *throttle, const struct source_context *context,
				    u64 elapsed_ns)
{
	struct token_bucket *bucket = &throttle->thread_starts;
	bool are_closed = throttle->switcher.reasons & THROTTLE_THREAD_STARTS;

	if (!are_closed && throttle->switcher.is_incomplete) {
		bucket->balance_ns = MIN(bucket->balance_ns, 0);
		return true;
	}
	if (!token_bucket__refill(bucket, elapsed_ns, are_closed))
		return false;
	return are_closed ||
	       -bucket->balance_ns >
		       throttle->thread_start_ns * (s64)recorded_threads__count(context->recorded);
}

/* The recorder writes after it polls, and can't switch the stacks off until it has finished. */
static bool defers_stacks(struct throttle *throttle)
{
	bool defers = throttle->switcher.reasons & THROTTLE_STACKS &&
		      throttle->backlog > LARGEST_BACKLOG && throttle->deferrals < MOST_DEFERRALS;

	throttle->deferrals = defers ? throttle->deferrals + 1 : 0;
	return defers;
}

static u64 time_to_next_poll(const struct throttle *throttle)
{
	const struct token_bucket *starts = &throttle->thread_starts;
	unsigned int reasons = throttle->switcher.reasons;
	u64 ns = UINT64_MAX;

	if (reasons & THROTTLE_THREAD_STARTS)
		ns = token_bucket__time_to_window(starts);
	else if (starts->balance_ns < starts->burst_ns / 2)
		ns = THREAD_STARTS_POLL_NS;
	if (reasons & THROTTLE_STACKS)
		ns = MIN(ns, token_bucket__time_to_window(&throttle->stacks));
	if (reasons & THROTTLE_SPINLOCKS)
		ns = MIN(ns, token_bucket__time_to_window(&throttle->spinlocks));
	if (reasons & THROTTLE_WAKE_UPS)
		ns = MIN(ns, token_bucket__time_to_window(&throttle->wake_ups));
	return ns;
}

static u64 poll_buckets(void *state, const struct source_context *context, bool is_last)
{
	struct throttle *throttle = state;
	u64 now = clock__read(SHARED_CLOCK), elapsed_ns = now - throttle->refill_time;
	unsigned int reasons = 0;

	update_allowance(throttle, now);
	throttle->refill_time = now;
	if (has_kernel_sleepers(throttle, now))
		throttle->spinlocks.balance_ns = MAX(throttle->spinlocks.balance_ns, 0);
	if (token_bucket__refill(&throttle->stacks, elapsed_ns,
				 throttle->switcher.reasons & THROTTLE_STACKS) ||
	    defers_stacks(throttle))
		reasons |= THROTTLE_STACKS;
	throttle->backlog = 0;
	if (token_bucket__refill(&throttle->spinlocks, elapsed_ns,
				 throttle->switcher.reasons & THROTTLE_SPINLOCKS))
		reasons |= THROTTLE_SPINLOCKS;
	if (token_bucket__refill(&throttle->wake_ups, elapsed_ns,
				 throttle->switcher.reasons & THROTTLE_WAKE_UPS))
		reasons |= THROTTLE_WAKE_UPS;
	if (starts_too_many_threads(throttle, context, elapsed_ns))
		reasons |= THROTTLE_THREAD_STARTS;
	if (!is_last && !event_switch__is_set(&throttle->switcher, reasons))
		switch_events(throttle, context, reasons);
	return time_to_next_poll(throttle);
}

struct record_source throttle_source(void)
{
	return (struct record_source){
		.state = xcalloc(1, sizeof(struct throttle)),
		.add_events = add_events,
		.start = start,
		.see_record = see_record,
		.poll = poll_buckets,
		.release = throttle__delete,
	};
}
