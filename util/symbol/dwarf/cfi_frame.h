// SPDX-License-Identifier: GPL-2.0-only
/* Evaluates the rules of cfi.h against one frame's registers and a copy of its stack. */
#pragma once

#include "base/cursor.h"
#include "symbol/dwarf/cfi.h"

struct cfi_frame {
	u64 registers[CFI_REGISTERS];
	u64 known; /* a bit for each register */
	u64 cfa;
	struct cursor stack;
	u64 stack_address;
	u8 word_size;
};

static inline bool cfi_frame__get(const struct cfi_frame *frame, u64 number, u64 *value)
{
	if (number >= CFI_REGISTERS || !(frame->known >> number & 1))
		return false;
	*value = frame->registers[number];
	return true;
}

static inline void cfi_frame__set(struct cfi_frame *frame, u8 number, u64 value)
{
	frame->registers[number] = frame->word_size == 4 ? (u32)value : value;
	frame->known |= 1ULL << number;
}

/* Returns false if the word is not within the copy. */
static inline bool cfi_frame__read(const struct cfi_frame *frame, u64 address, u64 *word)
{
	struct cursor stack = frame->stack;

	cursor__bytes(&stack, address - frame->stack_address);
	*word = frame->word_size == 4 ? cursor__u32(&stack) : cursor__u64(&stack);
	return !stack.overrun;
}

/* Runs a DWARF expression that has no branches; false if it needs what is not known. */
bool cfi_frame__evaluate(const struct cfi_frame *frame, const Dwarf_Op *operations, size_t count,
			 u64 *result);

/* Works out @value, or its address if it is in memory. */
static inline bool cfi_frame__locate(const struct cfi_frame *frame, const struct cfi_value *value,
				     u64 *result)
{
	u64 base = frame->cfa;

	if (unlikely(value->source == CFI_FROM_EXPRESSION))
		return cfi_frame__evaluate(frame, value->operations, value->operation_count,
					   result);
	if (value->source == CFI_UNDEFINED ||
	    (value->source == CFI_FROM_REGISTER && !cfi_frame__get(frame, value->base, &base)))
		return false;
	*result = base + (u64)value->offset;
	return true;
}
