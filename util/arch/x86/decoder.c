// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/decoder.h"

#include "arch/x86/effects.h"

bool x86_instruction__decode(struct x86_instruction *instruction, const struct machine_code *code,
			     size_t at)
{
	bool is_long = code->machine == EM_X86_64;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
			 is_long ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
			 is_long ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	instruction->address = code->address + at;
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code->bytes.bytes + at,
						   code->bytes.length - at, &instruction->info,
						   instruction->operands));
}

u8 x86__register_number(ZydisRegister name)
{
	static const u8 numbers[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
				      R8,  R9,	R10, R11, R12, R13, R14, R15 };
	size_t index = (size_t)ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) -
		       ZYDIS_REGISTER_RAX;

	if (name == ZYDIS_REGISTER_NONE)
		return REGISTER_NONE;
	return index < ARRAY_SIZE(numbers) ? numbers[index] : REGISTER_OTHER;
}
