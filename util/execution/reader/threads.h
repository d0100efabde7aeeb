// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows each thread through its states, and makes its periods and its waits. It listens to the
 * recording's sleeps, and gives each the lock or the other purpose that the survey found for it. A
 * sleep that has no stack gets those of a stand-in, and is marked as estimated.
 */
#pragma once

#include "execution/reader/kernel_locks.h"
#include "execution/reader/lock_waits.h"
#include "execution/reader/sleep_source.h"
#include "execution/reader/survey.h"

/* All zeros follows nothing. It must not move once it has subscribed. */
struct thread_follower {
	struct execution *execution;
	struct survey *survey;
	struct kernel_locks *kernel;
	struct sleep_source source;
	struct lock_waits waits;
};

/* The first three members must be set. The owner passes it the lock events of @scan. */
void thread_follower__subscribe(struct thread_follower *follower, struct scan *scan);
void thread_follower__step(struct thread_follower *follower, u64 time,
			   const struct lock_event *event);

/* Hands the last waits and periods to the passes, once the scan has ended. */
void thread_follower__finish(struct thread_follower *follower);
void thread_follower__exit(struct thread_follower *follower);

/* Takes a timer's sample, as a period on a CPU that ends when the sample was taken. */
void thread_follower__see_sample(struct thread_follower *follower, struct period sampled);
