// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where a recording goes. A file is made under a temporary name, which shows early whether it can
 * be written, and takes its own only once recording has begun. The one that had it becomes ".old".
 */
#pragma once

#include "base/error.h"

/* All zeros is closed. */
struct destination {
	const char *path;
	char *temporary_path;
	int fd;
	bool is_open;
	bool is_stream; /* standard output, a FIFO or a device */
};

MUST_CHECK struct error *destination__open(struct destination *destination, const char *path);

/* Removes a file that never took its name. */
void destination__close(struct destination *destination);

MUST_CHECK struct error *destination__commit(struct destination *destination);
