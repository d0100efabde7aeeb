// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a binary's call frame information (CFI) from .eh_frame and .debug_frame. For each code
 * address it gives one *rule*, which says how to recover the caller's registers.
 *
 * A struct cfi has its own file handles and its own lock. So any thread may ask for a rule while
 * another looks up symbols in the same dso. Rules never change, and are valid until cfi__delete().
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/build_id.h"

/* Registers go by DWARF's numbers, and only the general ones matter. */
enum {
	CFI_REGISTERS = 33
};

enum cfi_source {
	CFI_UNDEFINED,
	CFI_FROM_CFA,	   /* the canonical frame address, plus `offset` */
	CFI_FROM_REGISTER, /* `base`, plus `offset` */
	CFI_FROM_EXPRESSION,
};

/* How to work out one value of the caller's. */
struct cfi_value {
	u8 source;
	bool is_in_memory; /* the source gives the value's address */
	u8 base, target;   /* registers */
	union {
		s32 offset;
		u32 operation_count;
	};
	const Dwarf_Op *operations;
};

struct cfi_rule {
	u16 machine;	/* EM_X86_64 and so on */
	bool is_signal; /* the caller was interrupted, and made no call */
	u8 saved_count;
	struct cfi_value cfa, return_address;
	struct cfi_value saved[]; /* other registers keep their values */
};

struct cfi;

/* Tries the places where the file may be, by cfi__open(), until one has it. */
typedef void cfi_finder(struct cfi *cfi, void *context);

/* Touches no file: @find is called when the first rule is asked for. */
struct cfi *cfi__new(cfi_finder *find, void *context);
void cfi__delete(struct cfi *cfi);

/* Takes the tables of @path below @root; false if it is missing or its id is not @wanted. */
bool cfi__open(struct cfi *cfi, const char *root, const char *path, const struct build_id *wanted);

/* The rule for the instruction at @offset in the file; NULL if there is none. */
const struct cfi_rule *cfi__rule(struct cfi *cfi, u64 offset);

/* The file that the rules come from; NULL if there is none, or no rule has been asked for yet. */
const char *cfi__path(struct cfi *cfi);
