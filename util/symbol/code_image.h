// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes an ELF file in memory for code that has none of its own, or none with DWARF. The code of a
 * JIT compiler and the tables of a stripped Go program then go through the same readers of symbols,
 * lines and unwind tables as any other binary.
 */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/interner.h"
#include "base/strbuf.h"

enum {
	IMAGE_TEXT_START = 0x80 /* the address and the offset of the first code that is added */
};

/* From @address on, up to the next such line, the code is of this line. */
struct image_line {
	u64 address;
	const char *file;
	u32 line;
};

struct image_function {
	const char *name;
	u64 address, size;
	const struct image_line *lines; /* ascending */
	size_t line_count;
	struct cursor eh_frame; /* a CIE and then its FDE, or nothing */
};

/* All zeros but for the machine is empty. */
struct code_image {
	u16 machine; /* EM_X86_64 and so on */
	struct strbuf text, symbols, names, eh_frame, debug_info, debug_line;

	/* The compilation unit that is being written. */
	struct strbuf entries, line_program;
	struct interner files;
	u64 unit_start, unit_end;
};

void code_image__exit(struct code_image *image);

/* Copies machine code into the image, and returns its address. */
u64 code_image__add_code(struct code_image *image, const void *code, size_t size);

/* Functions come in the order of their addresses. Their code need not be in the image. */
void code_image__add_function(struct code_image *image, const struct image_function *function);

/* Opens the finished file, which has no name, as *@fd. */
MUST_CHECK struct error *code_image__finish(struct code_image *image, int *fd);
