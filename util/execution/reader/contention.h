// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides which waits are for a lock, and which of those are for the same one.
 *
 * Contention is symmetric: the threads that wait for a lock are also those that release it. The
 * workers of an idle pool only wait, and whoever has work for them only wakes. So the places and
 * the wakers' stacks are joined by the edges between them (wake_graph.h), and each connected group
 * is tested for threads that do both. Names decide only for the primitives of well-known libraries,
 * and where one thread always waits and another always wakes it.
 *
 * A pool's workers may wake each other too. But the thread that feeds them never waits with them,
 * and it wakes one after another while the rest sleep on. A lock's holder could not do that, since
 * it would have to queue up behind them. Or the workers all sleep nearly all the time, whereas one
 * of a lock's threads must be awake to hold it.
 *
 * A barrier that is made of a condition is symmetric too. But there one function both waits and
 * wakes all the others, whereas a lock is taken by one function and released by another.
 *
 * C++'s waits for atomics often wake all the waiters at once, which leaves none for them to wake.
 * There the code shows the symmetry: the waiter retries an atomic attempt, and the waker can wait
 * in the same way.
 *
 * A polled recording has no wakers. There, several threads that wait again and again at one place,
 * and are not nearly always asleep, are taken to contend if they sleep on a bare futex, on words of
 * their own, or in a function that is named like a lock's.
 *
 * A lock is known by its futex word if threads share that. In a *queue lock* each waiter sleeps on
 * a word of its own, so such a lock is known by the code that waits for it. A library's proxy word
 * stands in for many atomics, so a lock behind one is known by the atomic's name.
 */
#pragma once

#include "execution/reader/wake_graph.h"
#include "execution/sites/sites.h"

struct wait_class {
	struct lock_id lock;
	enum lock_type type;
};

/* Returns the purpose of a busy-wait of this class. */
static inline enum wait_purpose wait_class__purpose(struct wait_class class)
{
	if (class.type == LOCK_TEAM_BARRIER || class.type == LOCK_MESSAGE_POLL)
		return PURPOSE_BARRIER;
	return lock_type__is_idle(class.type) ? PURPOSE_EVENT : PURPOSE_LOCK;
}

/* A line of source, since inlining gives it many addresses; or else an address in a binary. */
struct site_id {
	const void *file_or_dso;
	u64 line_or_address;
};

static inline struct site_id lock_site__id(const struct lock_site *site)
{
	return site->source.file ? (struct site_id){ site->source.file, site->source.line }
				 : (struct site_id){ site->dso, site->address };
}

DEFINE_MAP(class_by_word, struct lock_id, struct wait_class);
DEFINE_MAP(class_by_site, struct site_id, struct wait_class);

/* What is known of the locks, for waits that did not sleep. All zeros is empty. */
struct wait_classes {
	struct class_by_word by_word;
	struct class_by_site by_site; /* by the call in the program's own code */
	u64 last_number;	      /* of a lock in SPACE_NONE */
};

/*
 * Gives every place of @graph its type, lock and purpose, and teaches @sites the program's
 * wrappers.
 */
void wait_classes__init(struct wait_classes *classes, struct wake_graph *graph,
			struct sites *sites);
void wait_classes__exit(struct wait_classes *classes);

/* Returns the class of the waits at @site. If there is none yet, it adds one of @type. */
struct wait_class wait_classes__at_site(struct wait_classes *classes, const struct lock_site *site,
					enum lock_type type);
