// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the DWARF of one compilation unit says about the text of one source file. With these facts,
 * symbol/source_text.h tells whether a file on disk is still the one that was compiled.
 */
#pragma once

#include "base/vector.h"

enum {
	MD5_SIZE = 16
};

/* The place at which the name of a function, a parameter or a local variable stood. */
struct source_declaration {
	const char *name;
	u32 line;
	u32 column; /* in bytes, from 1; 0 if the compiler gave none */
	bool is_function;
};

struct source_facts {
	const u8 *md5; /* of the whole file, or NULL: clang gives one with DWARF 5, and gcc none */
	VECTOR(struct source_declaration) declarations; /* may be empty where there is an MD5 */
};
