// SPDX-License-Identifier: GPL-2.0-only
/* Decodes x86 instructions into effects, for the structs in architecture.c. */
#pragma once

#include "arch/effect.h"
#include "symbol/machine_code.h"

/* DWARF's numbers of the registers of x86-64. */
enum x86_register {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15,
	RIP,
};

/* Appends the effects of @code. Of 32-bit code, only the jumps and calls are right. */
void x86__decode_effects(const struct machine_code *code, effect_list *effects);

bool x86__is_taken(u8 condition, u64 flags);
