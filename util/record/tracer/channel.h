// SPDX-License-Identifier: GPL-2.0-only
/*
 * The memory that the allocation tracer (tracer.c) shares with the recorder.
 *
 * The tracer is a library that is preloaded into the command. It writes *entries* into a ring, and
 * the recorder turns them into samples. A program may allocate every few nanoseconds, so only some
 * blocks are traced. Each *site*, a hash of the call's place and size, has a quota of blocks, and
 * all entries together have an allowance of bytes. The recorder renews both as time passes.
 */
#pragma once

#include <stdatomic.h>

#include "base/types.h"

/* The variable that gives the tracer the channel's path. The tracer removes it. */
#define CHANNEL_VARIABLE "PERFLINE_TRACER"

enum {
	SITES = 1 << 16,
	SITE_QUOTA = 255,
	RING_WORDS = 1 << 19,
	LONGEST_TRACED_STACK = 1024,
	CHANNEL_PATH_SIZE = 48,
};

/*
 * An allocator may have an operator new that bypasses malloc(), so one build of the tracer has it
 * too.
 */
enum tracer_build {
	TRACER_PLAIN,
	TRACER_WITH_NEW,
	TRACER_BUILDS,
	TRACER_NONE = TRACER_BUILDS,
};

struct tracer_entry {
	u64 words; /* its length with its stack; in the ring, 0 until the rest is written */
	u64 time;  /* on CLOCK_MONOTONIC; in a sandbox it may be a tick behind */
	u32 pid, tid;
	u64 address, size; /* the size is 0 when the block is freed */
	u64 registers[3];  /* the caller's frame pointer, stack pointer and program counter */
	u64 stack[LONGEST_TRACED_STACK / sizeof(u64)];
};

#define TRACER_ENTRY_WORDS (offsetof(struct tracer_entry, stack) / sizeof(u64))

struct tracer_channel {
	_Atomic u8 quotas[SITES];

	/* These don't change. */
	char path[CHANNEL_PATH_SIZE], libraries[TRACER_BUILDS][CHANNEL_PATH_SIZE];
	u32 filters; /* the seccomp filters that the recorder has, and so can live with */

	_Alignas(128) _Atomic s64 allowance;
	_Atomic u64 head, tail; /* in words, without wrapping */
	_Atomic bool has_lost_free;
	_Alignas(128) _Atomic u64 ring[RING_WORDS]; /* the recorder zeroes what it has read */
};
