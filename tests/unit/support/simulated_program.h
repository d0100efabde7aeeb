// SPDX-License-Identifier: GPL-2.0-only
/*
 * The binaries of a simulated program (simulator.h): the program itself, a C library and the
 * symbols of a kernel. They are assembled once for each test program, and removed when it exits.
 */
#pragma once

#include "tests/unit/support/simulator.h"

enum {
	MOST_SIMULATED_FRAMES = 4
};

/* Where a thread is. No function has a frame, so its stack holds only return addresses. */
struct simulated_stack {
	u64 pc;
	u64 return_addresses[MOST_SIMULATED_FRAMES];
	size_t depth;
};

struct simulated_program;

const struct simulated_program *simulated_program__get(void);
const char *simulated_program__kallsyms(const struct simulated_program *program);

/* Adds the mappings of the kernel and of the process. */
void simulated_program__map(const struct simulated_program *program, struct recording *recording,
			    u64 time);

struct simulated_stack simulated_program__stack(const struct simulated_program *program,
						u32 function, enum action_kind action);

/*
 * Returns the kernel's frames of a thread that sleeps in @action, as a sample's call chain has
 * them.
 */
struct built_words simulated_program__kernel_stack(enum action_kind action);

u64 simulated_program__lock(const struct simulated_program *program, u32 lock);
