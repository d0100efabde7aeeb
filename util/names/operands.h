// SPDX-License-Identifier: GPL-2.0-only
/* Names the function or the variable that an instruction refers to, as objdump's listing does. */
#pragma once

#include "arch/disassembly.h"
#include "symbol/dso.h"

/*
 * Returns the text of instruction @index of @function, as in "call 1040 <puts@plt>". The name is
 * shortened to @name_width, unless that is 0.
 */
const char *name__in_instruction(struct dso *dso, const struct symbol *function,
				 const struct disassembly *disassembly, size_t index,
				 size_t name_width, struct arena *arena);
