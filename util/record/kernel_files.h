// SPDX-License-Identifier: GPL-2.0-only
/* The small text files and the directories in which sysfs and tracefs describe events. */
#pragma once

#include "base/vector.h"

typedef VECTOR(char *) name_list;

#define AUTO_NAMES GUARD(name_list__exit) name_list

void name_list__exit(name_list *names);

/* Appends, in order, the entries of @directory that match the glob; none if it can't be read. */
void name_list__add_directory(name_list *names, const char *directory, const char *pattern);

/* The first line of a file, or NULL. The caller frees it. */
char *kernel_file__read_line(const char *directory, const char *file);

/* Reads all of @text as a decimal number, or as a hexadecimal one after "0x". */
MUST_CHECK bool kernel_number__parse(const char *text, u64 *number);
