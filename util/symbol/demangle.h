// SPDX-License-Identifier: GPL-2.0-only
/* C++ and Rust names as their programmers wrote them. */
#pragma once

#include "base/arena.h"

/* Returns @raw_name itself unless it is mangled. A suffix such as "@plt" is kept. */
const char *demangle(const char *raw_name, struct arena *strings);
