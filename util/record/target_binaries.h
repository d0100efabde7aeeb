// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lists the executables and the libraries of whoever is to be recorded, before the recording
 * starts.
 */
#pragma once

#include "base/interner.h"
#include "record/settings.h"

/*
 * Adds paths by which this process can open them. Those of a command are the ones that it starts
 * with, and not those that it loads or runs later.
 */
MUST_CHECK struct error *target_binaries__find(struct interner *paths,
					       const struct record_settings *settings);
