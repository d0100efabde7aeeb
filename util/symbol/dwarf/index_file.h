// SPDX-License-Identifier: GPL-2.0-only
/*
 * An index file holds the indexes of all the units of one binary, and their line programs.
 * Each is a zstd frame with a checksum, so only those in use are read, and damage is found when
 * they are.
 *
 * After the units comes one more frame, with the ranges of their code. The file ends with where
 * that frame is, and with a stamp of the DWARF that it was made from. All is in the host's order.
 */
#pragma once

#include <pthread.h>

#include "symbol/dwarf/unit_index.h"

struct frame_place {
	u64 position, size;
};

/* A stretch of the code of a unit. */
struct unit_range {
	struct address_range range;
	u64 unit; /* its offset in .debug_info */
	struct frame_place index, line_program;
};

struct index_file {
	int fd;
	VECTOR(struct unit_range) ranges; /* sorted, once it is finished */
	u64 size;
	pthread_mutex_t lock; /* held while a unit is added */
};

#define INDEX_FILE_INIT                                     \
	{                                                   \
		.fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER \
	}

/* Leaves it as INDEX_FILE_INIT does. */
void index_file__close(struct index_file *file);

/* Starts a file in memory. Any thread may add units to it, until it is finished. */
MUST_CHECK struct error *index_file__create(struct index_file *file);
MUST_CHECK struct error *index_file__finish(struct index_file *file, const struct elf_file *dwarf);

/* Each thread that adds units has its own. All is zero at first, but for `file`. */
struct index_writer {
	struct index_file *file;
	struct ZSTD_CCtx_s *compressor;
	struct strbuf packed, frames;
};

MUST_CHECK struct error *index_writer__add(struct index_writer *writer, struct unit_index *index,
					   struct cursor line_program, const address_ranges *code);
void index_writer__exit(struct index_writer *writer);

/* Takes over @fd. Returns false if that is damaged, or was not made from @dwarf as it is now. */
MUST_CHECK bool index_file__open(struct index_file *file, int fd, const struct elf_file *dwarf);

/* The range around @address, or NULL. */
const struct unit_range *index_file__find(const struct index_file *file, u64 address);

/* These return false if the file is damaged there. */
MUST_CHECK bool index_file__read_frame(const struct index_file *file, struct frame_place place,
				       struct strbuf *bytes);
MUST_CHECK bool index_file__read_index(const struct index_file *file, const struct unit_range *unit,
				       struct unit_index *index);
