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

/* Decodes the instruction that is @at bytes into @code; false if there is none. */
bool x86_instruction__decode(struct x86_instruction *instruction, const struct machine_code *code,
			     size_t at);
