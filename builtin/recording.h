// SPDX-License-Identifier: GPL-2.0-only
/* What every command that records shares: its options, and the run from start to summary. */
#pragma once

#include "builtin/command.h"
#include "record/settings.h"

enum {
	MOST_EVENT_OPTIONS = 256
};

/* All zeros are the defaults. */
struct recording {
	struct record_settings settings;
	struct event_texts {
		const char *texts[MOST_EVENT_OPTIONS];
		size_t count;
	} events;
	bool skips_cache;
};

/* Upstream's options of `record`, for OPT_INCLUDE. */
extern const struct option_row recording_options[];

/* Those that choose whom to record, for a struct record_settings. */
extern const struct option_row target_options[];

/* Adds a command's own events. It comes after those of -e, and may still change the settings. */
struct event_chooser {
	struct error *(*choose)(void *context, struct record_settings *settings, event_list *events,
				struct notes *notes);
	void *context;
};

/* Records the operands, and makes their exit status the invocation's. */
MUST_CHECK struct error *recording__run(struct recording *recording, struct event_chooser chooser,
					struct invocation *invocation);
