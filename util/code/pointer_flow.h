// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out what each register points at, at each instruction of one x86-64 or arm64 function.
 *
 * DWARF gives the types of the registers and frame slots that hold variables. A forward data-flow
 * pass carries those types through moves, sums, loads, spills and the results of calls. Where paths
 * meet, it keeps only what is true on all of them. It finds nothing in a .cold part, or in code
 * that only an exception reaches.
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

/*
 * What the result of @call points at, by the variable or the member that the code then keeps it in.
 */
bool pointer_flow__result(struct pointer_flow *flow, const struct effect *call,
			  struct pointee *pointee);

/* These two describe register @number just before @effect runs. */
bool pointer_flow__pointee(struct pointer_flow *flow, const struct effect *effect, u8 number,
			   struct pointee *pointee);
bool pointer_flow__is_on_stack(struct pointer_flow *flow, const struct effect *effect, u8 number);
