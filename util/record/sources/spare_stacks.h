// SPDX-License-Identifier: GPL-2.0-only
/*
 * Supplies stacks for the sleeps whose own can seldom be copied. To read a process's memory takes
 * the lock of its address space. So if a thread sleeps for that lock, the recorder queues up behind
 * it, and mostly gets the stack only once the thread has moved on.
 *
 * The few copies that do succeed are kept. One stands in for later sleeps of the same thread with
 * the same program counter and stack pointer.
 */
#pragma once

#include "base/map.h"
#include "record/sources/sleeper.h"

struct sleep_position {
	u64 tid, sp, pc;
};

/* All zeros is empty. */
DEFINE_MAP(spare_stacks, struct sleep_position, struct strbuf);

void spare_stacks__release(struct spare_stacks *spares);

void spare_stacks__keep(struct spare_stacks *spares, const struct sleeper *waiter,
			const struct strbuf *stack);

/* Replaces @stack with the spare for @waiter, or else with a stack that shows no callers. */
void spare_stacks__supply(const struct spare_stacks *spares, const struct sleeper *waiter,
			  struct strbuf *stack);
