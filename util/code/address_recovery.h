// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out which memory a thread was using, from the registers of a timer sample.
 *
 * A timer sample lands just after the instruction that stalled, so that instruction's access is
 * *blamed* for the sample. The other accesses on the same path of code are no evidence of cost, but
 * they show which bytes the thread uses. An address that can't be worked out for certain is left
 * out, and so are accesses to the thread's own frame.
 *
 * An atomic instruction or a fence also waits for the stores before it. Those are *pending*: the
 * stall may be theirs. They may lie in a caller, which is then given as a sample of its own.
 *
 * Samples must be given in time order, since what one sample reveals of a variable may be used for
 * the next. A recovery loads binaries, and so serves one thread at a time.
 */
#pragma once

#include "data/c2c_events.h"
#include "data/sample.h"
#include "symbol/dso.h"

/* The parts of a sample from which addresses are recovered. */
struct sampled_instruction {
	struct dso *dso;
	u64 offset; /* in the dso */
	u64 ip;	    /* the same place, at run time */
	u32 task;   /* any number that tells threads apart */
	const struct sample_registers *registers;

	/* These may be left out. */
	struct cursor stack; /* a copy, in which REDACTED_WORD stands for an unknown word */
	u64 stack_address;
	bool is_caller; /* `offset` is a return address; only pending stores are wanted */
};

struct access {
	u64 address;
	u64 code_offset; /* of its instruction, in the sample's dso */
	u16 size;
	bool reads, writes, is_atomic;
	bool is_blamed; /* at most one of a sample's is */
	bool is_pending;
	bool is_repeated; /* a short loop makes this very access again and again */
	bool has_stalled; /* it is blamed, and ran just before the sample rather than being next */
};

enum {
	MOST_ACCESSES = 16
};

enum recovery_outcome {
	RECOVERY_COMPLETE,  /* the blamed access has an address, or there is none to blame */
	RECOVERY_IN_KERNEL, /* whose code is not at hand, or from which a system call has just
			       returned */
	RECOVERY_GENERATED_CODE,
	RECOVERY_MISSING_BINARY,
	RECOVERY_UNDECODED_CODE,
	RECOVERY_NO_ADDRESS,
};

struct recovered_accesses {
	enum recovery_outcome outcome;
	bool waits_for_caller; /* the caller's last stores are pending too */
	size_t count;
	struct access items[MOST_ACCESSES];
};

struct address_recovery;

struct address_recovery *address_recovery__new(struct notes *notes);
void address_recovery__delete(struct address_recovery *recovery);

void address_recovery__run(struct address_recovery *recovery,
			   const struct sampled_instruction *sample,
			   struct recovered_accesses *accesses);
