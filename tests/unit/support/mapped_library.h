// SPDX-License-Identifier: GPL-2.0-only
/* A library that is compiled for a test. One process maps it, and only its code is recorded. */
#pragma once

#include "data/env.h"
#include "session/machine.h"

#define LOAD_BIAS 0x7f0000000000ULL

struct mapped_library {
	char path[32];
	struct env env;
	struct notes notes;
	struct machine *machine;
	const struct address_space *space; /* from time 2 on */
	const struct mapping *code;
};

/* Skips the test if the command @tool is not installed. */
void mapped_library__need(const char *tool);

void mapped_library__build(struct mapped_library *library, const char *compile, const char *level);
void mapped_library__exit(struct mapped_library *library);

/* The link address. */
u64 mapped_library__address(struct mapped_library *library, const char *symbol);
