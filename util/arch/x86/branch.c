// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/branch.h"

#include "arch/x86/decoder.h"
#include "arch/x86/effects.h"

static u64 mask_of(u16 bits)
{
	return bits < 64 ? (1ULL << bits) - 1 : UINT64_MAX;
}

/* Returns REGISTER_OTHER unless the operand is the low part of a general register. */
static u8 number_of(const ZydisDecodedOperand *operand)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
	    (operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH))
		return REGISTER_OTHER;
	return x86__register_number(operand->reg.value);
}

static bool read_operand(const struct register_values *registers,
			 const ZydisDecodedOperand *operand, u64 *value)
{
	u8 number = number_of(operand);

	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		*value = operand->imm.value.u;
	else if (registers->known & register__bit(number))
		*value = registers->general[number] & mask_of(operand->size);
	else
		return false;
	return true;
}

/* A narrow write keeps the rest of its register, which no test of that result then reads. */
static bool write_operand(struct register_values *registers, const ZydisDecodedOperand *operand,
			  u64 value)
{
	u8 number = number_of(operand);

	if (!register__bit(number))
		return false;
	registers->general[number] = value & mask_of(operand->size);
	registers->known |= register__bit(number);
	return true;
}

static bool run_arithmetic(const struct x86_instruction *decoded, struct register_values *registers)
{
	ZydisMnemonic mnemonic = decoded->info.mnemonic;
	u64 mask = mask_of(decoded->operands[0].size), sign = mask ^ mask >> 1, left, right;

	if (!read_operand(registers, &decoded->operands[0], &left) ||
	    !read_operand(registers, &decoded->operands[1], &right))
		return false;
	right &= mask;

	u64 result = mnemonic == ZYDIS_MNEMONIC_CMP   ? (left - right) & mask
		     : mnemonic == ZYDIS_MNEMONIC_XOR ? left ^ right
						      : left & right;

	registers->knows_flags = true;
	registers->flags = (result ? 0 : ZYDIS_CPUFLAG_ZF) | (result & sign ? ZYDIS_CPUFLAG_SF : 0);
	if (mnemonic == ZYDIS_MNEMONIC_CMP)
		registers->flags |=
			(left < right ? ZYDIS_CPUFLAG_CF : 0) |
			((left ^ right) & (left ^ result) & sign ? ZYDIS_CPUFLAG_OF : 0);
	return mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_TEST ||
	       write_operand(registers, &decoded->operands[0], result);
}

/* Returns false if the instruction is none that it knows, or needs a value that is unknown. */
static bool run_instruction(const struct x86_instruction *decoded,
			    struct register_values *registers)
{
	u64 value;

	switch (decoded->info.mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
		return true;
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
		return read_operand(registers, &decoded->operands[1], &value) &&
		       write_operand(registers, &decoded->operands[0], value);
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_CMP:
	case ZYDIS_MNEMONIC_TEST:
	case ZYDIS_MNEMONIC_XOR:
		return run_arithmetic(decoded, registers);
	default:
		return decoded->info.meta.category == ZYDIS_CATEGORY_SETCC &&
		       registers->knows_flags &&
		       write_operand(registers, &decoded->operands[0],
				     x86__is_taken(x86_instruction__condition(decoded),
						   registers->flags));
	}
}

enum branch_outcome x86__run_to_branch(const struct machine_code *code,
				       struct register_values *registers)
{
	struct x86_instruction decoded;

	for (size_t at = 0; at < code->bytes.length && x86_instruction__decode(&decoded, code, at);
	     at += decoded.info.length) {
		u8 condition = x86_instruction__condition(&decoded);

		if (decoded.info.meta.category == ZYDIS_CATEGORY_COND_BR && condition &&
		    registers->knows_flags)
			return x86__is_taken(condition, registers->flags) ? BRANCH_TAKEN
									  : BRANCH_NOT_TAKEN;
		if (!run_instruction(&decoded, registers))
			break;
	}
	return BRANCH_UNKNOWN;
}
