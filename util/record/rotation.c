// SPDX-License-Identifier: GPL-2.0-only
#include "record/rotation.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "record/clock.h"

enum {
	NS_PER_NAME = 10000000 /* a name tells the hundredth of a second */
};

void rotation__exit(struct rotation *rotation)
{
	vector__for_each(path, &rotation->finished)
		free(*path);
	vector__exit(&rotation->finished);
}

bool rotation__is_due(const struct rotation *rotation, u64 size)
{
	const struct rotation_options *options = rotation->options;

	return options->is_on &&
	       (rotation->is_requested || (options->bytes && size >= options->bytes) ||
		(options->ns &&
		 clock__read(CLOCK_MONOTONIC) - rotation->file_start_ns >= options->ns));
}

/* Two files may end within one hundredth of a second. The second then takes the next. */
static char *unused_name(const char *path)
{
	for (u64 ns = clock__read(CLOCK_REALTIME);; ns += NS_PER_NAME) {
		time_t seconds = (time_t)(ns / NS_PER_SECOND);
		char date[sizeof("YYYYmmddHHMMSS")];
		struct tm parts;

		strftime(date, sizeof(date), "%Y%m%d%H%M%S", localtime_r(&seconds, &parts));

		AUTO_FREE char *name = xasprintf("%s.%s%02u", path, date,
						 (unsigned int)(ns % NS_PER_SECOND / NS_PER_NAME));

		if (access(name, F_OK))
			return MOVE(name);
	}
}

struct error *rotation__archive(struct rotation *rotation, struct destination *destination)
{
	size_t most = rotation->options->most_files;
	char *name = unused_name(destination->path);

	vector__push(&rotation->finished, name);
	if (rename(destination->path, name))
		return error__system(errno, "can't move %s to %s", destination->path, name);
	destination->path = name;
	if (most && rotation->finished.count > most)
		unlink(rotation->finished.items[rotation->finished.count - most - 1]);
	rotation->is_requested = false;
	rotation->file_start_ns = clock__read(CLOCK_MONOTONIC);
	return NULL;
}
