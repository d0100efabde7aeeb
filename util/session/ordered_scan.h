// SPDX-License-Identifier: GPL-2.0-only
/* Runs a scan in which consumers queue items and get them back in time order (see scan.h). */
#pragma once

#include "session/chunk_readers.h"

/* Reads all the chunks, and calls each consumer's `consume` on this thread. */
MUST_CHECK struct error *chunk_readers__read_in_order(struct chunk_readers *readers);
