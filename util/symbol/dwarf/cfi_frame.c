// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/cfi_frame.h"

#include <dwarf.h>

enum {
	MOST_OPERANDS = 16
};

/* As with a cursor, a failure is remembered, and checked once. */
struct operands {
	u64 values[MOST_OPERANDS];
	size_t count;
	bool failed;
};

static void push(struct operands *operands, u64 value)
{
	if (operands->count == MOST_OPERANDS)
		operands->failed = true;
	else
		operands->values[operands->count++] = value;
}

static u64 peek(struct operands *operands, u64 depth)
{
	if (depth < operands->count)
		return operands->values[operands->count - 1 - depth];
	operands->failed = true;
	return 0;
}

static u64 pop(struct operands *operands)
{
	u64 value = peek(operands, 0);

	if (operands->count)
		operands->count--;
	return value;
}

static u64 combine(struct operands *operands, u8 atom)
{
	u64 right = pop(operands), left = pop(operands);

	switch (atom) {
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_shl:
		return right < 64 ? left << right : 0;
	case DW_OP_shr:
		return right < 64 ? left >> right : 0;
	case DW_OP_eq:
		return left == right;
	case DW_OP_ne:
		return left != right;
	case DW_OP_ge:
		return (s64)left >= (s64)right;
	case DW_OP_gt:
		return (s64)left > (s64)right;
	case DW_OP_le:
		return (s64)left <= (s64)right;
	case DW_OP_lt:
		return (s64)left < (s64)right;
	default:
		operands->failed = true;
		return 0;
	}
}

static u64 result_of(const struct cfi_frame *frame, const Dwarf_Op *operation,
		     struct operands *operands)
{
	u64 value = 0;

	switch (operation->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return operation->atom - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_consts:
		return operation->number;
	case DW_OP_breg0 ... DW_OP_breg31:
		operands->failed |= !cfi_frame__get(frame, operation->atom - DW_OP_breg0, &value);
		return value + operation->number;
	case DW_OP_bregx:
		operands->failed |= !cfi_frame__get(frame, operation->number, &value);
		return value + operation->number2;
	case DW_OP_call_frame_cfa:
		return frame->cfa;
	case DW_OP_deref:
		if (!cfi_frame__read(frame, pop(operands), &value))
			operands->failed = true;
		return value;
	case DW_OP_plus_uconst:
		return pop(operands) + operation->number;
	case DW_OP_dup:
		return peek(operands, 0);
	case DW_OP_over:
		return peek(operands, 1);
	default:
		return combine(operands, operation->atom);
	}
}

bool cfi_frame__evaluate(const struct cfi_frame *frame, const Dwarf_Op *operations, size_t count,
			 u64 *result)
{
	struct operands operands = { 0 };

	for (size_t i = 0; i < count && !operands.failed; i++) {
		if (operations[i].atom == DW_OP_drop)
			pop(&operands);
		else
			push(&operands, result_of(frame, &operations[i], &operands));
	}
	*result = pop(&operands);
	return !operands.failed;
}
