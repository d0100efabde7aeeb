// SPDX-License-Identifier: GPL-2.0-only
/* Machine code as instructions, spelled as GNU objdump spells them. */
#pragma once

#include "symbol/dso.h"

struct instruction {
	u64 address;
	u64 target; /* what it jumps to, calls or refers to, and then ends its text; or 0 */
	u32 text;   /* where that starts in the disassembly's `texts` */
};

/* All zeros is empty. */
struct disassembly {
	VECTOR(struct instruction) instructions;
	struct strbuf texts; /* each ends with a NUL */
};

#define AUTO_DISASSEMBLY GUARD(disassembly__exit) struct disassembly

void disassembly__exit(struct disassembly *disassembly);

/* Appends @code. Bytes that are no instruction become "(bad)"; only an unknown machine fails. */
MUST_CHECK struct error *disassembly__add(struct disassembly *disassembly,
					  const struct machine_code *code);

static inline const char *disassembly__text(const struct disassembly *disassembly, size_t index)
{
	return disassembly->texts.bytes + disassembly->instructions.items[index].text;
}
