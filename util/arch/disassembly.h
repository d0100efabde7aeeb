// SPDX-License-Identifier: GPL-2.0-only
/*
 * Disassembles machine code into text, in the syntax of GNU objdump. Zydis decodes x86, and
 * Capstone decodes the other architectures.
 */
#pragma once

#include "symbol/dso.h"

enum flow {
	FLOW_ON,     /* execution goes on with the next instruction, as it does after a call */
	FLOW_BRANCH, /* it goes to the next instruction or to the target */
	FLOW_AWAY,   /* a jump or a return */
};

struct instruction {
	u64 address;
	u64 target; /* the address at the end of its text: a jump's, a call's or of data; or 0 */
	u64 datum;  /* an address of data that it may use, but that does not end its text; or 0 */
	enum flow flow;
	u32 text; /* the offset of its text in the disassembly's `texts` */
};

/* All zeros is empty. */
struct disassembly {
	VECTOR(struct instruction) instructions;
	struct strbuf texts; /* each ends with a NUL */
	bool is_intel;	     /* set by the caller, for x86 in Intel's syntax */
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

/* Private: the part of disassembly__add() that is not for x86. */
MUST_CHECK struct error *disassembly__add_with_capstone(struct disassembly *disassembly,
							const struct machine_code *code);

/* Private: starts an instruction, whose text and NUL the caller appends. */
struct instruction *disassembly__begin(struct disassembly *disassembly, u64 address);
