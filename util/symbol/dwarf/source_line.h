// SPDX-License-Identifier: GPL-2.0-only
/* A source_line is a file and a line number in the program's source, as DWARF gives them. */
#pragma once

#include "base/types.h"

struct source_line {
	const char *file; /* the whole path, which lasts as long as the binary; NULL if unknown */
	u32 line;
};
