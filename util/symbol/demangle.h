// SPDX-License-Identifier: GPL-2.0-only
/* Demangles C++ and Rust symbols into the names that their programmers wrote. */
#pragma once

#include "base/interner.h"

bool is_mangled(const char *name);

/* Returns @raw_name itself unless it is mangled. A suffix such as "@plt" is kept. */
const char *demangle(const char *raw_name, struct arena *strings);

/* The qualified name alone: no parameters, and no suffix such as ".part.0" or "@plt". */
const char *demangle_briefly(const char *raw_name, struct interner *names);

/* Whether @suffix is the "@@GLIBC_2.2.5" or the like that follows a versioned name. */
bool is_symbol_version(const char *suffix);

/* Whether the list, with commas, has @name with its version or without. */
bool symbol_name__is_listed(const char *list, const char *name);
