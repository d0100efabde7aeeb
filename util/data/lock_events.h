// SPDX-License-Identifier: GPL-2.0-only
/*
 * The events that `lock record` adds to the kernel's own, as the recorder writes them and as the
 * analysis reads them. A recording tells them apart by their names.
 */
#pragma once

#include "base/types.h"

/*
 * A second copy of the tracepoint at which a wait for a kernel lock begins. It has the user's stack
 * as well, and is left out when waits come too fast.
 */
#define KERNEL_WAITER_EVENT "kernel-lock-waiter"

/*
 * A second copy of sched:sched_waking, without registers or a stack. It is cheap enough to tell who
 * ended nearly every sleep, and is left out only when wake-ups come very fast.
 */
#define WAKE_UP_EVENT "wake-up"

/*
 * A dummy event, whose samples the recorder makes from /proc for threads that stay asleep. They
 * tell what no tracepoint does: who holds a lock, and where a thread sleeps that began to do so
 * earlier.
 *
 * A sample has the sleeper's pid and tid, a time on the clock of the other events, and the payload
 * below. Its data address is that of the futex, or 0 in any other system call. The first sample of
 * each sleep also has the thread's sp, pc and stack.
 */
#define FUTEX_STATE_EVENT "futex-state"

/*
 * A dummy event without samples. It marks a recording that has no tracepoints of the scheduler, so
 * that all the stacks of its sleeps are samples of FUTEX_STATE_EVENT, and no waker is known.
 */
#define POLLED_SLEEPS_EVENT "polled-sleeps"

enum {
	FUTEX_STATE_WORDS = 7,
	FUTEX_STATE_STACK_SIZE = 16384,
	FUTEX_STATE_CHANNEL_SIZE = 36,
};

/* A sample with one of these operations tells of no call, but of the thread. */
#define FUTEX_STATE_WOKEN UINT32_MAX	     /* It has been woken, and waits for a CPU. */
#define FUTEX_STATE_REFUSED (UINT32_MAX - 1) /* From now on, /proc refuses to show its sleeps. */

/* This stands in for the number of a system call if the thread sleeps in a page fault. */
#define FUTEX_STATE_NO_CALL UINT32_MAX

/* Older recordings have a payload that ends before `operation`, or before `call_number`. */
struct futex_state {
	u32 words[FUTEX_STATE_WORDS]; /* from the futex's address on; 0 unless it is a thread id */
	u32 operation, value;	      /* as in a struct futex_call */
	u32 call_number;	      /* by the numbering of the program's architecture */

	/* The thread sleeps in this kernel function. It is empty for a futex, or if unknown. */
	char wait_channel[FUTEX_STATE_CHANNEL_SIZE];
};

/* The flags of lock:contention_begin, and where its payload has them. */
enum {
	CONTENTION_SPIN = 1 << 0,
	CONTENTION_READ = 1 << 1,
	CONTENTION_WRITE = 1 << 2,
	CONTENTION_RT = 1 << 3,
	CONTENTION_PERCPU = 1 << 4,
	CONTENTION_MUTEX = 1 << 5,

	CONTENTION_FLAGS_OFFSET = 16,
};

/* What recording takes from the program, roughly, as measured in a virtual machine. */
enum {
	SAMPLE_COST_NS = 3000,
	WAKE_UP_COST_NS = 700, /* A sample of WAKE_UP_EVENT walks no stack. */
	COPIED_BYTES_PER_NS = 2,
	SWITCH_COST_NS = 600,
	TIMER_COST_NS = 10000,
	TIMER_SWITCH_COST_NS = 2500, /* to start or stop the timer along with a thread */

	EXEC_COST_NS = 150000,	       /* The kernel reports each mapping of a new program. */
	TRACER_START_COST_NS = 200000, /* The loader adds the allocation tracer to it. */

	/* A new thread pays these for each CPU. The kernel searches a list for a tracepoint. */
	INHERITED_EVENT_COST_NS = 2500,
	INHERITED_TRACEPOINT_COST_NS = 9000,
};
