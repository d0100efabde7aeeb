// SPDX-License-Identifier: GPL-2.0-only
/*
 * A struct machine_code holds the bytes of one function, and what a decoder must know about them.
 */
#pragma once

#include "base/strbuf.h"

/* All zeros is empty. */
struct machine_code {
	struct strbuf bytes;
	u64 address; /* of the first byte, as the linker gave it */
	u16 machine; /* EM_X86_64 and so on */
	bool is_64_bit, is_big_endian;
};

static inline void machine_code__exit(struct machine_code *code)
{
	strbuf__exit(&code->bytes);
}

#define AUTO_MACHINE_CODE GUARD(machine_code__exit) struct machine_code
