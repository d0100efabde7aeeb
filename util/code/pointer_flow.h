// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each register points at, at each instruction of one function of x86-64 or arm64 code.
 *
 * DWARF types the registers and frame slots that hold variables. A forward pass carries those types
 * through moves, sums, loads, spills and the results of calls; where paths meet, only what holds on
 * all of them is kept. Code that only an exception reaches has no answers, nor has a .cold part.
 */
#pragma once

#include "code/function.h"
#include "code/pointees.h"

struct pointer_flow;

/* Analyses the function at @address. NULL if it has no DWARF, is too large or can't be decoded. */
struct pointer_flow *pointer_flow__new(struct statics *statics, u64 address);
void pointer_flow__delete(struct pointer_flow *flow);

const struct architecture *pointer_flow__architecture(const struct pointer_flow *flow);

/* The last effect of the instruction that holds @address, which lies in the function. */
const struct effect *pointer_flow__effect_at(const struct pointer_flow *flow, u64 address);

/* What the instruction at @address reads or writes. False too if it makes several accesses. */
bool pointer_flow__accessed(struct pointer_flow *flow, u64 address, struct pointee *pointee);

/* These tell of a register just before @effect. */
bool pointer_flow__pointee(struct pointer_flow *flow, const struct effect *effect, u8 number,
			   struct pointee *pointee);
bool pointer_flow__is_on_stack(struct pointer_flow *flow, const struct effect *effect, u8 number);
