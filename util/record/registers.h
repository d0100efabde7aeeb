// SPDX-License-Identifier: GPL-2.0-only
/* This machine's registers, as bits of a mask of those to sample. */
#pragma once

#include "base/error.h"

/* By perf's numbers. The stack pointer comes first in a sample. */
enum {
#if defined(__x86_64__)
	REGISTER_SP = 7,
#else
	REGISTER_SP = 31,
#endif
	REGISTER_PC = REGISTER_SP + 1,
};

u64 registers__all(void);

/* Reads a list such as "ax,bx,sp", in any letter case. The error lists the names. */
MUST_CHECK struct error *registers__parse(const char *list, u64 *mask);
