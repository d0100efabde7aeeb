// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *short command line* tells one process from another, but leaves passwords out. It keeps the
 * program's name, short flags such as -6 and -dc, long options up to their "=", and the base names
 * of files that exist. Three dots stand for whatever is left out.
 */
#pragma once

#include <sys/types.h>

#include "base/strbuf.h"

/* Appends that of a process. Returns false if it has gone, or has no arguments yet. */
bool short_command__read(struct strbuf *out, pid_t pid);

/*
 * Appends that of @words, each of which ends with a NUL. Files are looked for as process @pid
 * would.
 */
void short_command__add(struct strbuf *out, const char *words, size_t size, pid_t pid);
