// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pass that keeps periods for a replay (replay.h), which needs whole chains of them.
 *
 * A *window* has every period of one stretch of the run. Most runs fit into one. Of a longer run
 * only a bounded number of short windows is kept, spread evenly over its time, and each stands for
 * the stretch around it. Windows whose wake-ups were recorded are preferred.
 */
#pragma once

#include "execution/execution.h"

#define NO_PERIOD UINT32_MAX

/* Something that threads wait for. The windows number these. */
struct awaited_object {
	struct lock_id id;
	u64 type; /* enum lock_type */
};

/* These numbers stand for no real object. */
enum {
	NO_OBJECT,
	THREAD_START_OBJECT, /* A new thread waits for this, and so does one that joins it. */
	FIRST_REAL_OBJECT,
};

DEFINE_MAP(awaited_objects, struct awaited_object, enum wait_purpose);

/* A period as in period.h, with what the later steps find out about it. */
struct kept_period {
	u64 start, end;
	const struct stack *stack;
	u32 task, waker;
	u32 object;   /* For work, it is the barrier at which other threads wait meanwhile. */
	u32 lane;     /* It numbers the actors within the window. */
	u32 previous; /* the position of the actor's period before it, or NO_PERIOD */
	u8 state, purpose, type, wake_context;
	bool ends_by_broadcast;

	/* These are shares of its length: see demand.h and critical_path.h. */
	float spare_share, crowded_share, critical_share;

	/* See dependencies.h. */
	u32 enabler;
	bool is_polling;
};

/* The periods of one actor within a window. */
struct window_lane {
	u32 actor;
	u32 last; /* the position of its last period */
	bool ends_in_exit;
};

DEFINE_MAP(lane_numbers, u32, u32);

struct window {
	u64 start, end;
	u64 stands_for_ns;		    /* It is at least its own length. */
	VECTOR(struct kept_period) periods; /* in the order of their starts */
	VECTOR(struct window_lane) lanes;
	struct lane_numbers lanes_by_actor;
	u64 sleeps, seen_wake_ups;
};

/* All zeros is empty. */
struct windows {
	const struct execution *execution;
	VECTOR(struct window) list; /* in time order */
	struct awaited_objects objects;
	u64 sleeps, seen_wake_ups; /* of the whole run */
	u64 *on_cpu_ns;		   /* likewise, by actor */

	/* These are private. */
	size_t most_periods; /* in one window */
	u32 *lane_by_actor;  /* plus one, for the last window */
};

void windows__add_pass(struct windows *windows, struct execution *execution);
void windows__exit(struct windows *windows);

/* Returns the object's number, or NO_OBJECT if no thread waited for it within any window. */
u32 windows__find_object(const struct windows *windows, struct awaited_object object);

static inline u32 windows__object_count(const struct windows *windows)
{
	return FIRST_REAL_OBJECT + (u32)map__count(&windows->objects);
}

static inline enum wait_purpose windows__purpose_of(const struct windows *windows, u32 object)
{
	return windows->objects.entries.items[object - FIRST_REAL_OBJECT].value;
}

/* Returns the share of all sleeps whose wake-up was recorded. */
static inline double windows__wake_up_percent(const struct windows *windows)
{
	return windows->sleeps ? percent_of(windows->seen_wake_ups, windows->sleeps) : 100;
}

/* Returns the share of the run that the windows hold. */
double windows__kept_percent(const struct windows *windows);

/* Returns the time of the run that each nanosecond of the window stands for. */
static inline double window__weight(const struct window *window)
{
	return (double)window->stands_for_ns / (double)MAX(window->end - window->start, 1);
}

static inline double kept_period__ns(const struct kept_period *period)
{
	return (double)(period->end - period->start);
}

static inline bool kept_period__is_on_cpu(const struct kept_period *period)
{
	return period->state == ACTOR_WORKING || period->state == ACTOR_BUSY_WAITING;
}

/* Returns the actor's period before @period, or NULL. */
static inline struct kept_period *window__previous(const struct window *window,
						   const struct kept_period *period)
{
	return period->previous == NO_PERIOD ? NULL : &window->periods.items[period->previous];
}

static inline u32 window__position(const struct window *window, const struct kept_period *period)
{
	return (u32)(period - window->periods.items);
}

static inline u32 window__actor(const struct window *window, const struct kept_period *period)
{
	return window->lanes.items[period->lane].actor;
}
