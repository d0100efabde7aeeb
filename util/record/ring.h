// SPDX-License-Identifier: GPL-2.0-only
/* Empties the ring into which the kernel writes one CPU's records. */
#pragma once

#include "data/writer.h"
#include "record/held_files.h"
#include "record/procfs.h"

struct ring_totals {
	u64 bytes, samples, lost;
	pid_list *forked; /* gains the new processes, unless it is NULL */
	struct held_files held_files;
};

/* Hands all that the ring holds to @writer, with no copy, and adds to @totals. */
MUST_CHECK struct error *ring__drain(struct perf_event_mmap_page *ring, struct writer *writer,
				     struct ring_totals *totals);
