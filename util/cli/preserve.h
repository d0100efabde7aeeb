// SPDX-License-Identifier: GPL-2.0-only
/*
 * Saves what is needed to read a new recording after its binaries have changed or the machine has
 * rebooted.
 */
#pragma once

#include "base/error.h"
#include "base/notes.h"
#include "data/env.h"

/*
 * Reads the sealed recording at @path, and adds to @env the build id of each binary that its
 * samples and stacks lie in. If @caches, also copies those binaries, their sampled source files
 * and the kernel's symbols to the build-id cache; a copy that fails is only a warning.
 */
MUST_CHECK struct error *recording__preserve(const char *path, bool caches, struct env *env,
					     struct notes *notes);
