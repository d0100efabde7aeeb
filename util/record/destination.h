// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens the file or the stream that a recording is written to.
 *
 * A file is made under a temporary name, which shows early whether it can be written. It takes its
 * own name only once recording has begun, and the file that had that name becomes ".old". The
 * recorder holds a lock on the file throughout, so that a second recorder refuses the name.
 */
#pragma once

#include "base/error.h"
#include "base/notes.h"

/* All zeros is closed. */
struct destination {
	const char *path;
	char *temporary_path;
	char *final_path; /* where destination__locate() found the file, if not at `path` */
	int fd;		  /* a file is open for reading too */
	bool is_open;
	bool is_stream; /* standard output, a FIFO or a device */
};

MUST_CHECK struct error *destination__open(struct destination *destination, const char *path);

/* Removes a file that never took its name. */
void destination__close(struct destination *destination);

/* Gives the file its name. */
MUST_CHECK struct error *destination__commit(struct destination *destination);

/*
 * Call this when the file is complete. If another program has renamed it meanwhile, `path` becomes
 * its new name. If it has been removed, it is saved again under a free name. Both earn a warning.
 */
MUST_CHECK struct error *destination__locate(struct destination *destination, struct notes *notes);
