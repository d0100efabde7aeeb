// SPDX-License-Identifier: GPL-2.0-only
/*
 * What instructions do to general registers and memory, in one form for x86-64 and arm64.
 *
 * Each effect has one sum, base + index * scale + displacement, which is either a result or the
 * address of an access. An instruction has at least one effect: a push is a store and then a sum.
 * Registers have DWARF's numbers. What is relative to the program counter is a link address.
 */
#pragma once

#include <elf.h>

#include "base/vector.h"
#include "symbol/dso.h"

enum {
	REGISTER_COUNT = 32,
	REGISTER_NONE = REGISTER_COUNT, /* counts as zero */
	REGISTER_OTHER,			/* a value that is not followed, such as a vector's */
};

enum effect_kind {
	EFFECT_OTHER,
	EFFECT_SUM,    /* data = sum */
	EFFECT_LOAD,   /* data = *sum */
	EFFECT_STORE,  /* *sum = data */
	EFFECT_CALL,   /* these three go to `target` */
	EFFECT_BRANCH, /* or to the next instruction */
	EFFECT_JUMP,
	EFFECT_STOP, /* a return or a trap */
};

/* How 32 bits become 64. */
enum extension {
	EXTENSION_NONE,
	EXTENSION_ZERO,
	EXTENSION_SIGN,
};

struct effect {
	u64 address; /* of the instruction */
	u64 target;  /* 0 if it is computed */
	u64 displacement, scale;
	u32 clobbered; /* a bit for each register that gets some other value */
	u16 size;      /* of the access, or of a sum's result */
	u8 kind;
	u8 data, base, index;
	u8 index_extension;
	bool loads, stores, is_atomic;
	bool is_system_call;
	bool is_signed;	      /* a load extends the sign of what it gets */
	bool is_link_address; /* the displacement moves with the binary */
};

typedef VECTOR(struct effect) effect_list;

/* A machine's instructions and its calling convention. */
struct architecture {
	void (*decode)(const struct machine_code *code, effect_list *effects);
	u32 call_clobbered;
	u8 arguments[8], argument_count;
	u8 result, stack_pointer, frame_pointer;
	u8 pushed_by_call; /* bytes */
	u8 register_count, perf_numbers[REGISTER_COUNT];
};

extern const struct architecture architecture__x86_64, architecture__arm64;

/* NULL if @code is for some other machine. */
static inline const struct architecture *architecture__of(const struct machine_code *code)
{
	if (!code->is_64_bit)
		return NULL;
	if (code->machine == EM_X86_64)
		return &architecture__x86_64;
	return code->machine == EM_AARCH64 ? &architecture__arm64 : NULL;
}

static inline struct effect effect__blank(u64 address)
{
	return (struct effect){ .address = address,
				.scale = 1,
				.size = sizeof(u64),
				.data = REGISTER_OTHER,
				.base = REGISTER_NONE,
				.index = REGISTER_NONE };
}

static inline u32 register__bit(u8 number)
{
	return number < REGISTER_COUNT ? 1U << number : 0;
}

/* The effect of adding a constant to a register. */
static inline struct effect effect__advance(u64 address, u8 number, u64 amount)
{
	struct effect effect = effect__blank(address);

	effect.kind = EFFECT_SUM;
	effect.data = effect.base = number;
	effect.displacement = amount;
	return effect;
}
