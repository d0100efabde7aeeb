// SPDX-License-Identifier: GPL-2.0-only
/* Names of functions and data, as a person types them and as a listing has room for. */
#pragma once

#include "base/arena.h"
#include "symbol/disassembly.h"

/* Whether @wanted is @name, less any of its scopes, templates, parameters and clone suffix. */
bool name__matches(const char *name, const char *wanted);

/* A long C++ name loses what its brackets hold: "std::vector<...>::insert(...)". */
const char *name__shortened(const char *name, struct arena *arena);

/* The text of instruction @index of @function, with what it refers to named. */
const char *name__in_instruction(struct dso *dso, const struct symbol *function,
				 const struct disassembly *disassembly, size_t index,
				 struct arena *arena);
