// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compiles the rules that turn the registers of a sample into the addresses of the memory accesses
 * around its instruction. The rules are compiled once for each instruction, by symbolic execution
 * of its path (symbolic.h). address_recovery.c then only has to evaluate a few sums for each
 * sample.
 */
#pragma once

#include "base/arena.h"
#include "code/address_recovery.h"
#include "code/symbolic.h"

/* A linear expression in which every variable can be worked out from a sample. */
struct formula {
	u64 constant;
	size_t count;
	struct formula_term {
		u64 factor;
		const struct formula *source;
		u8 kind, size; /* as in struct symbolic_variable */
		u8 perf_number;
		bool is_frame, is_overwritten;
	} terms[];
};

struct access_rule {
	const struct formula *address; /* may be NULL for a pending store */
	struct access access; /* with no address, and with its code's offset from the sample's */
};

/* Gives the content of a slot, where the sample's registers reveal it. */
struct slot_rule {
	struct formula_term slot;
	const struct formula *content;
};

/* All zeros finds nothing. */
struct access_rules {
	VECTOR(struct access_rule) accesses; /* at most MOST_ACCESSES */
	bool has_blamed;       /* there is an access to blame, even if its address can't be had */
	bool waits_for_caller; /* as in struct recovered_accesses */
	const struct effect *bypass; /* as in struct code_path */
	VECTOR(struct slot_rule) slots;
	VECTOR(const struct formula *)
	checks; /* each is zero, unless the thread came another way */
};

/* The formulas are kept in @arena. */
void access_rules__init(struct access_rules *rules, const struct code_path *path,
			struct arena *arena);
void access_rules__exit(struct access_rules *rules);
