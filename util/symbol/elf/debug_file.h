// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the separate files that hold a stripped binary's symbols and DWARF.
 *
 * libdwfl's dwfl_standard_find_debuginfo() does a similar search, but only for a module of a Dwfl.
 * It has no root folder such as --symfs, and does not know the layout of the build-id cache. When
 * it finds nothing it also asks any debuginfod server that is configured, which would make a report
 * wait for the network. So only the debug link is read with elfutils.
 */
#pragma once

#include "symbol/elf/file.h"

/* Where distributions put the debug file of that build, below @root. The caller frees it. */
char *debug_file__path(const char *root, const struct build_id *id);

/*
 * Opens the separate debug file of @file, by its build id, by its debug link or, if @root is "",
 * from the build-id cache. @path is where @file is below @root. Returns false if none matches.
 */
bool elf_file__open_debug(const struct elf_file *file, const char *root, const char *path,
			  struct elf_file *debug);

/* Whether @file is the one that @id identifies. */
typedef bool supplement_test(const struct elf_file *file, const struct build_id *id);

/* Opens the file of shared DWARF that @file calls @name, as dwz makes them; false if it can't. */
bool elf_file__open_supplement(const struct elf_file *file, const char *root, const char *name,
			       const struct build_id *id, supplement_test *is_wanted,
			       struct elf_file *supplement);

/*
 * Returns the path of an @item, "debuginfo" or "executable", that debuginfod's client has already
 * fetched for another program; or NULL. The caller frees it. Nothing is ever fetched here.
 */
char *debuginfod_cache__find(const struct build_id *id, const char *item);
