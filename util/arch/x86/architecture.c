// SPDX-License-Identifier: GPL-2.0-only
#include "arch/architecture.h"

#include <elf.h>

#include "arch/x86/effects.h"

/* clang-format off */
const struct architecture architecture__x86_64 = {
	.machine = EM_X86_64,
	.word_size = 8,
	.address_mask = UINT64_MAX,

	.register_count = RIP,
	.stack_pointer = RSP,
	.frame_pointer = RBP,
	.program_counter = RIP,
	.perf_numbers = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
	.perf_names = { "ax", "bx", "cx", "dx", "si", "di", "bp", "sp", "ip", "flags", "cs", "ss",
			[16] = "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15" },

	.arguments = { RDI, RSI, RDX, RCX, R8, R9 },
	.argument_count = 6,
	.result = RAX,
	.call_clobbered = 1 << RAX | 1 << RDX | 1 << RCX | 1 << RSI | 1 << RDI |
			  1 << R8 | 1 << R9 | 1 << R10 | 1 << R11,
	.pushed_by_call = 8,
	.call_lengths = { 5, 6 }, /* call TARGET, and call *SLOT(%rip) */

	.decode = x86__decode_effects,
	.is_taken = x86__is_taken,
	.perf_flags = 9,
	.decodes_data_flow = true,
};
/* clang-format on */

/* It has what is needed to walk a stack. */
const struct architecture architecture__x86_32 = {
	.machine = EM_386,
	.word_size = 4,
	.address_mask = UINT32_MAX,
	.register_count = 8,
	.stack_pointer = 4,
	.frame_pointer = 5,
	.program_counter = 8,
	.perf_numbers = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
	.call_lengths = { 5 },
	.decode = x86__decode_effects,
};
