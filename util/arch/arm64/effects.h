// SPDX-License-Identifier: GPL-2.0-only
/* Decodes arm64 instructions into effects, for the struct in architecture.c. */
#pragma once

#include "arch/effect.h"
#include "symbol/machine_code.h"

/* DWARF's numbers of the registers that have a special role. x0 to x28 are 0 to 28. */
enum arm64_register {
	X29 = 29,
	X30,
	SP,
	PC,
};

enum {
	ARM64_INSTRUCTION_SIZE = 4
};

void arm64__decode_effects(const struct machine_code *code, effect_list *effects);
