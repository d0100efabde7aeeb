// SPDX-License-Identifier: GPL-2.0-only
/* Reads the description of this machine that goes into the header of a recording. */
#pragma once

#include "data/env.h"

/* Fills all but the command line and the build ids. What can't be read is left unknown. */
void host__describe(struct env *env);

/* Fills only the description and the id of the processor. */
void host__describe_processor(struct env *env);
