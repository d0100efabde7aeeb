// SPDX-License-Identifier: GPL-2.0-only
/*
 * Saves what is needed to read a new recording after its binaries have changed or the machine has
 * rebooted.
 */
#pragma once

#include "base/error.h"
#include "base/notes.h"
#include "data/env.h"
#include "symbol/elf/build_cache.h"

/*
 * Reads the recording or the excerpt at @path, and adds to @env the build id of each binary that
 * its samples and stacks lie in. With a @tally, also puts those binaries, their sampled source
 * files and the kernel's symbols into the build-id cache; a copy that fails is only a warning.
 */
MUST_CHECK struct error *recording__preserve(const char *path, struct cache_tally *tally,
					     struct env *env, struct notes *notes);
