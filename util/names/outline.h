// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works with the *outline* of a C++ or Rust name: the name without what its brackets hold. The
 * outline of "std::vector<int>::push_back(int const&)" is "std::vector::push_back".
 */
#pragma once

#include "base/types.h"

/* Whether @wanted is @name, less any of its scopes, templates, parameters and clone suffix. */
bool name__matches(const char *name, const char *wanted);

/* Whether @name matches one of the names in @list, which has commas between them. */
bool name__is_listed(const char *name, const char *list);
