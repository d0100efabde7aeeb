// SPDX-License-Identifier: GPL-2.0-only
#include "arch/architecture.h"

#include <elf.h>

#include "arch/arm64/effects.h"

/* clang-format off */
const struct architecture architecture__arm64 = {
	.machine = EM_AARCH64,
	.word_size = 8,
	.address_mask = (1ULL << 48) - 1,

	.register_count = PC,
	.stack_pointer = SP,
	.frame_pointer = X29,
	.program_counter = PC,
	.perf_numbers = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
			  17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
	.perf_names = { "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
			"x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22",
			"x23", "x24", "x25", "x26", "x27", "x28", "x29", "lr", "sp", "pc" },

	.arguments = { 0, 1, 2, 3, 4, 5, 6, 7 },
	.argument_count = 8,
	.result = 0,
	.call_clobbered = ((1U << 19) - 1) | 1U << X30,
	.link_register = X30,
	.call_lengths = { ARM64_INSTRUCTION_SIZE },

	.decode = arm64__decode_effects,
	.decodes_data_flow = true,
};
/* clang-format on */
