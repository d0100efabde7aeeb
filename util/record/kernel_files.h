// SPDX-License-Identifier: GPL-2.0-only
/* Reads the small text files and lists the directories of procfs, sysfs and tracefs. */
#pragma once

#include "base/vector.h"

typedef VECTOR(char *) name_list;

#define AUTO_NAMES GUARD(name_list__exit) name_list

void name_list__exit(name_list *names);

/* Appends, in order, the entries of @directory that match the glob; none if it can't be read. */
void name_list__add_directory(name_list *names, const char *directory, const char *pattern);

/* Returns the file's text without its last newline, for the caller to free; or NULL with errno. */
char *kernel_file__read(const char *format, ...) PRINTF(1, 2);

/* The number in /proc/sys/kernel/@name; 0 if it can't be read. */
long kernel_setting__read(const char *name);

/* Reads all of @text as a decimal number, or as a hexadecimal one after "0x". */
MUST_CHECK bool kernel_number__parse(const char *text, u64 *number);
