// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens an ELF file with libelf, and finds its sections. elf_file__open() reads the file instead of
 * mapping it, so that a file that shrinks can't raise SIGBUS. libelf reads each section when it is
 * first needed.
 */
#pragma once

#include <endian.h>
#include <gelf.h>
#include <sys/stat.h>

#include "base/build_id.h"
#include "base/error.h"

/* All zeros is a closed file. */
struct elf_file {
	Elf *elf;
	int fd;
	char *path;
	struct stat status; /* when it was opened */
	GElf_Ehdr header;
	struct build_id build_id;
};

#define AUTO_ELF_FILE GUARD(elf_file__close) struct elf_file

/* A path that stands for the vDSO of this process. */
#define RUNNING_VDSO "[vdso]"

/*
 * Refuses a file whose build id is not @wanted, unless that is unknown. A packed file, such as
 * "ext4.ko.xz", is expanded into memory.
 */
MUST_CHECK struct error *elf_file__open(struct elf_file *file, const char *path,
					const struct build_id *wanted);
void elf_file__close(struct elf_file *file);

/*
 * Like elf_file__open(), but maps the file, so that only the pages in use are read. Use it only for
 * files that never change.
 */
MUST_CHECK struct error *elf_file__map(struct elf_file *file, const char *path,
				       const struct build_id *wanted);

/* Whether the file was written after it was opened, so that reading on would mix two builds. */
bool elf_file__is_overwritten(const struct elf_file *file);

/* The first section of that name or type, whose header is stored; NULL if there is none. */
Elf_Scn *elf_file__section_named(const struct elf_file *file, const char *name, GElf_Shdr *header);
Elf_Scn *elf_file__section_of_type(const struct elf_file *file, u32 type, GElf_Shdr *header);

bool elf_file__has_dwarf(const struct elf_file *file);

/* Whether its byte order is not this host's. */
static inline bool elf_file__is_swapped(const struct elf_file *file)
{
	return (file->header.e_ident[EI_DATA] == ELFDATA2MSB) != (BYTE_ORDER == BIG_ENDIAN);
}

/* Opens the symbols that a stripped file keeps as MiniDebugInfo. Without any, it stays closed. */
MUST_CHECK struct error *elf_file__open_mini_debug(const struct elf_file *file,
						   struct elf_file *mini);
