// SPDX-License-Identifier: GPL-2.0-only
/* Decodes one x86 instruction with Zydis. Both the disassembler and effects.c start from this. */
#pragma once

#include <Zydis/Zydis.h>
#include <elf.h>

#include "symbol/dso.h"

struct x86_instruction {
	u64 address;
	ZydisDecodedInstruction info;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static inline bool machine_code__is_x86(const struct machine_code *code)
{
	return code->machine == EM_X86_64 || code->machine == EM_386;
}

/* Returns what x86__is_taken() needs of a jcc or setcc. It is 0 for loop, jrcxz and xbegin. */
static inline u8 x86_instruction__condition(const struct x86_instruction *instruction)
{
	u8 opcode = instruction->info.opcode;

	return (opcode & 0xf0) == 0xe0 || opcode == 0xc7 ? 0 : 1 + opcode % 16;
}

/* Returns DWARF's number of the general register that @name is a part of, as an effect has it. */
u8 x86__register_number(ZydisRegister name);

/* Decodes the instruction that is @at bytes into @code; false if there is none. */
bool x86_instruction__decode(struct x86_instruction *instruction, const struct machine_code *code,
			     size_t at);
