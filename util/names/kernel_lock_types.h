// SPDX-License-Identifier: GPL-2.0-only
/* Names a lock of the kernel's from symbols and DWARF. Only names/kernel_locks.c needs this. */
#pragma once

#include "names/lock_takers/takers.h"
#include "names/namer.h"

/*
 * Names the static variable that holds @address, as in "tasklist_lock". With DWARF, the name goes
 * on to the member that is the lock: "init_fs.lock". Returns NULL if no variable holds it.
 */
const char *namer__static_kernel_lock(struct namer *namer, u64 address);

/*
 * Names the lock that the call in @frame is given, by its type and member, as in "&zone->lock".
 * Returns NULL if DWARF does not tell, or if that is no lock of the kind that @taking says.
 */
const char *namer__kernel_lock_argument(struct namer *namer, const struct frame *frame,
					enum lock_taking taking);
