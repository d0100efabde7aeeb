// SPDX-License-Identifier: GPL-2.0-only
/* Finds the ELF files of a kernel and its modules, where distributions and builds leave them. */
#pragma once

#include "symbol/symbol_source.h"

/* Each returns a path below the symfs, to be freed; NULL unless a file has the build id @id. */
char *kernel_image__find(const struct symbol_source *source, const struct build_id *id);

/* @path is as recorded, and @name is as in "[ext4]". */
char *kernel_image__find_module(const struct symbol_source *source, const char *path,
				const char *name, const struct build_id *id);
