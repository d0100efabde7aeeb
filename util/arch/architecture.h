// SPDX-License-Identifier: GPL-2.0-only
/*
 * Everything that perfline knows about one kind of processor: its registers, its calling convention
 * and how to decode its instructions. Each architecture defines one of these structs in its own
 * folder, and no code outside arch/ asks which architecture it is looking at.
 *
 * Registers have DWARF's numbers here. The kernel numbers them differently in a sample, and
 * `perf_numbers` translates.
 */
#pragma once

#include "arch/effect.h"
#include "symbol/machine_code.h"

enum {
	/* No system call that perfline interprets needs more of its arguments than these. */
	SYSTEM_CALL_ARGUMENTS = 4
};

/* Variants that differ only in the width of their arguments, such as mmap2, share a name. */
struct numbered_call {
	u32 number;
	const char *name;
};

/* The values of a thread's general registers, by DWARF's numbers, and its flags. */
struct register_values {
	u64 general[REGISTER_COUNT];
	u64 flags;
	u32 known; /* a bit for each of the general registers */
	bool knows_flags;
};

enum branch_outcome {
	BRANCH_UNKNOWN,
	BRANCH_TAKEN,
	BRANCH_NOT_TAKEN,
};

struct architecture {
	u16 machine; /* EM_X86_64 and so on */
	u8 word_size;
	u64 address_mask; /* the bits above it may hold a signature of a return address */

	u8 register_count; /* of general registers, which are numbered from 0 */
	u8 stack_pointer, frame_pointer;
	u8 program_counter; /* it follows the general registers */
	u8 perf_numbers[REGISTER_COUNT + 1];
	const char *perf_names[REGISTER_COUNT + 1]; /* by perf's number; NULL if not sampled */

	u8 arguments[8], argument_count; /* the registers in which a function gets them */
	u8 result;
	u32 call_clobbered; /* a bit for each register that a called function may change */
	u8 pushed_by_call;  /* in bytes */
	u8 link_register;   /* where a call leaves the return address, if it pushes none */
	u8 call_lengths[2]; /* of the call instructions that name their target; 0 if unused */

	u8 system_call_arguments[SYSTEM_CALL_ARGUMENTS]; /* the registers that hold them */
	const struct numbered_call *blocking_calls; /* the usual ones; a NULL name ends the list */

	/* The 32-bit vDSO pushes this many words before it enters the kernel. */
	u8 vdso_entry_words;

	/* Appends the effects of @code. Bytes that are no instruction have an effect too. */
	void (*decode)(const struct machine_code *code, effect_list *effects);
	/* Whether a branch with @condition is taken, by the register `perf_flags`. May be NULL. */
	bool (*is_taken)(u8 condition, u64 flags);
	u8 perf_flags;

	/*
	 * Runs @code up to its first conditional branch, and says which way that goes. It knows
	 * only the instructions that test a result, and changes @registers as they would. May be
	 * NULL.
	 */
	enum branch_outcome (*run_to_branch)(const struct machine_code *code,
					     struct register_values *registers);

	bool decodes_data_flow; /* else only the jumps and calls among the effects are right */
};

extern const struct architecture architecture__x86_64, architecture__x86_32, architecture__arm64;

/* Returns the architecture of ELF's @machine, or NULL if perfline knows none. */
const struct architecture *architecture__of_machine(u16 machine);

/*
 * Returns the architecture of 32-bit or 64-bit programs on a machine that uname calls @name, or
 * NULL if perfline knows none. @name may be NULL.
 */
const struct architecture *architecture__named(const char *name, bool is_64_bit);

/* Returns the name of a system call in which threads often sleep, or NULL for any other. */
const char *architecture__blocking_call(const struct architecture *architecture, u64 number);

/* Returns the architecture that perfline itself runs on. */
static inline const struct architecture *architecture__host(void)
{
#if defined(__x86_64__)
	return &architecture__x86_64;
#elif defined(__aarch64__)
	return &architecture__arm64;
#else
#error "perfline runs on x86-64 and arm64"
#endif
}
