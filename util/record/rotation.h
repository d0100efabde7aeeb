// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides when a recording goes on in a new file, for --switch-output, and names the finished ones.
 * Each is named after the time at which it was finished, as in perf.data.2027010208301234.
 */
#pragma once

#include "base/vector.h"
#include "record/destination.h"

/* All zeros writes one file, under its own name. */
struct rotation_options {
	bool is_on;		 /* SIGUSR2 starts a new file */
	u64 bytes, ns;		 /* so does this size, or this age, unless it is 0 */
	unsigned int most_files; /* the oldest beyond these are removed; 0 keeps all */
	bool stamps_name;	 /* even without rotation */
};

/* All zeros but for the options is the start. */
struct rotation {
	const struct rotation_options *options;
	u64 file_start_ns;
	bool is_requested;
	VECTOR(char *) finished; /* oldest first */
};

void rotation__exit(struct rotation *rotation);

/* Whether the current file, which has @size bytes, should end now. */
bool rotation__is_due(const struct rotation *rotation, u64 size);

/* Gives the complete file of @destination its final name, and removes one that is too old. */
MUST_CHECK struct error *rotation__archive(struct rotation *rotation,
					   struct destination *destination);
