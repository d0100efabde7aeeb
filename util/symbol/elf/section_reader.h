// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a debug section from start to end, and expands it on the way if it is compressed.
 *
 * libelf expands only whole sections, which can have gigabytes, and does so with zlib. A reader
 * holds one block at a time, and uses ISA-L, which is more than twice as fast.
 *
 * Making a reader calls libelf, which serves one thread. After that, readers share nothing.
 */
#pragma once

#include "base/strbuf.h"
#include "symbol/elf/file.h"

struct section_reader;

/* @name is such as ".debug_info". A section that the file lacks is empty. */
struct section_reader *section_reader__new(const struct elf_file *file, const char *name);
void section_reader__delete(struct section_reader *reader);

/* How many bytes are still to come, as the file claims. */
u64 section_reader__left(const struct section_reader *reader);

/* Appends the next @size bytes. */
MUST_CHECK struct error *section_reader__read(struct section_reader *reader, u64 size,
					      struct strbuf *bytes);

/* Reads the section of each of @count @names whole, into the @contents beside it. */
MUST_CHECK struct error *elf_file__read_sections(const struct elf_file *file,
						 const char *const *names, size_t count,
						 unsigned int threads, struct strbuf *contents);
