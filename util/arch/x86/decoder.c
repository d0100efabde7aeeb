// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/decoder.h"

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
