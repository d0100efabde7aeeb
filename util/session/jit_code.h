// SPDX-License-Identifier: GPL-2.0-only
/* Puts the functions of a jitdump into the address space of the process that wrote it. */
#pragma once

#include "session/address_space.h"

/*
 * @announcement is the mapping by which the process announced the file. What is amiss becomes a
 * warning.
 */
void address_space__add_jit_dump(struct address_space *space, const struct mapping *announcement,
				 bool has_monotonic_times, struct notes *notes);
