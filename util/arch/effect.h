// SPDX-License-Identifier: GPL-2.0-only
/*
 * Describes what an instruction does to the general registers and to memory, in the same way for
 * every architecture. The analyses in code/ read these *effects*, and never an instruction itself.
 *
 * Each effect has one sum: base + index * scale + displacement. That sum is either the result, or
 * the address of a load or a store. For example, `mov 8(%rdi),%rax` is a load with the base rdi,
 * the displacement 8 and the data register rax. An instruction has one effect or several: a push is
 * a store and then a sum. Registers have DWARF's numbers. An address that is relative to the
 * program counter is given as the address that the linker chose.
 */
#pragma once

#include "base/vector.h"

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
	u32 operands;  /* the registers that those values come from; all, if that is not known */
	u16 size;      /* of the access, or of a sum's result */
	u8 kind;
	u8 data, base, index;
	u8 index_extension;
	u8 condition; /* of a branch, for the architecture's is_taken(); 0 if it is not known */
	bool loads, stores, is_atomic;
	bool is_fence; /* it touches no memory, but waits for earlier stores */
	bool is_system_call;
	bool is_return;	      /* of the effects that stop, it is one that goes back to the caller */
	bool is_spin_hint;    /* it tells the processor that the thread is waiting in a loop */
	bool is_signed;	      /* a load extends the sign of what it gets */
	bool is_link_address; /* the displacement moves with the binary */
};

typedef VECTOR(struct effect) effect_list;

static inline struct effect effect__blank(u64 address)
{
	return (struct effect){ .address = address,
				.scale = 1,
				.operands = UINT32_MAX,
				.size = sizeof(u64),
				.data = REGISTER_OTHER,
				.base = REGISTER_NONE,
				.index = REGISTER_NONE };
}

/* Whether the effect is a jump or a conditional branch. */
static inline bool effect__is_jump(const struct effect *effect)
{
	return effect->kind == EFFECT_JUMP || effect->kind == EFFECT_BRANCH;
}

/* Whether the effect waits until the stores before it have reached the cache. */
static inline bool effect__is_barrier(const struct effect *effect)
{
	return effect->is_atomic || effect->is_fence;
}

/* Whether the next instruction can run after this one, if only once a call has returned. */
static inline bool effect__falls_through(const struct effect *effect)
{
	return effect->kind != EFFECT_JUMP && effect->kind != EFFECT_STOP;
}

/* Returns a mask of registers with just that one, or an empty mask if it is no general register. */
static inline u32 register__bit(u8 number)
{
	return number < REGISTER_COUNT ? 1U << number : 0;
}

/* Returns the mask of the registers that the effect writes, apart from what a callee does. */
static inline u32 effect__written_registers(const struct effect *effect)
{
	bool has_result = effect->kind == EFFECT_SUM || effect->kind == EFFECT_LOAD;

	return effect->clobbered | (has_result ? register__bit(effect->data) : 0);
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
