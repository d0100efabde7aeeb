// SPDX-License-Identifier: GPL-2.0-only
/*
 * Resolves a sample's tid to a task, and its addresses to *locations*. A location is an offset in a
 * dso, so it means the same in every process and at every time. A resolver caches its results, so
 * each worker of a scan has its own. It never loads a file.
 */
#pragma once

#include "data/sample.h"
#include "session/machine.h"

/* A byte of a dso. It has no padding, so it can be a key. */
struct location {
	u64 offset;
	u64 dso_id;
};

enum {
	RESOLVER_TASKS = 64,
	RESOLVER_SPANS = 1024,
};

struct resolver {
	const struct machine *machine;
	const struct address_space *kernel_space;
	const struct task *tasks[RESOLVER_TASKS];
	struct resolver_span {
		const struct address_space *space;
		struct mapping_span span;
	} spans[RESOLVER_SPANS];
};

void resolver__init(struct resolver *resolver, const struct machine *machine);

/* Returns the time to look a sample up at. One without a time uses the machine's final state. */
static inline u64 resolver__time(u64 time)
{
	return time ?: UINT64_MAX;
}

static inline const struct task *resolver__task(struct resolver *resolver,
						const struct stamp *stamp)
{
	const struct task **cached = &resolver->tasks[stamp->tid % RESOLVER_TASKS];
	const struct task *task = *cached;
	u64 time = resolver__time(stamp->time);

	if (likely(task && task->tid == stamp->tid && task->first_time <= time &&
		   time <= task->last_time))
		return task;
	return *cached = machine__task_at(resolver->machine, stamp->tid, time);
}

/* Returns the mapping or the hole around @address. The result is valid until the next call. */
const struct mapping_span *resolver__span(struct resolver *resolver,
					  const struct address_space *space, u64 address, u64 time);

/* NULL if nothing was mapped there then. */
static inline const struct mapping *resolver__mapping(struct resolver *resolver,
						      const struct address_space *space,
						      u64 address, u64 time)
{
	return resolver__span(resolver, space, address, time)->mapping;
}

/* Locates code that @task ran in @cpumode. In DSO_ID_UNKNOWN, the offset is the address itself. */
struct location resolver__locate(struct resolver *resolver, const struct task *task, u8 cpumode,
				 u64 address, u64 time);
