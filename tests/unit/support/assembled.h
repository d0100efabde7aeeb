// SPDX-License-Identifier: GPL-2.0-only
/* A binary of one function, which clang assembles for a test. It has no unwind tables. */
#pragma once

#include "symbol/binary.h"

#define X86_64 "x86_64-linux-gnu"
#define ARM64 "aarch64-linux-gnu"

struct assembled {
	char path[32];
	struct binary binary;
};

/* Skips the test if the tools are missing. @source is the body of the function. */
void assembled__init(struct assembled *assembled, const char *target, const char *source);
void assembled__exit(struct assembled *assembled);

/* The address at which the source has "mark @name". */
u64 assembled__mark(struct assembled *assembled, const char *name);
