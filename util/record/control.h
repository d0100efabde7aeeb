// SPDX-License-Identifier: GPL-2.0-only
/*
 * Switches sampling on and off during a recording: at the times of -D, and on the commands that
 * another program writes to the descriptor or the FIFO of --control.
 *
 * Records about tasks and mappings go on during a pause, so that later samples can be resolved.
 */
#pragma once

#include "base/error.h"

enum {
	MOST_SWITCH_TIMES = 64
};

/* All zeros samples from the start to the end. */
struct control_options {
	bool starts_paused;
	u32 switch_ms[MOST_SWITCH_TIMES]; /* ascending: on, off, on and so on */
	size_t switch_count;
	const char *channel; /* "fd:CONTROL[,ACK]" or "fifo:CONTROL[,ACK]", or NULL */
};

/* For OPT_CALLBACK. Reads "-1", "MS" or ranges such as "10-20,30-40". */
MUST_CHECK struct error *control_options__parse_delay(void *options, const char *text);

static inline bool control_options__may_pause(const struct control_options *options)
{
	return options->starts_paused || options->switch_count || options->channel;
}

struct open_events;

/* All zeros is closed. */
struct control {
	const struct control_options *options;
	void (*tell)(const char *news); /* to the user, at once */
	int commands, acknowledgements; /* negative where there is none */
	bool owns_descriptors;
	u64 start_ns;
	size_t switches_done;
	bool asks_to_stop;
};

/* @control needs control__close() even if this fails. */
MUST_CHECK struct error *control__open(struct control *control,
				       const struct control_options *options,
				       void (*tell)(const char *news));
void control__close(struct control *control);

/* The times of -D count from this call. */
void control__start(struct control *control);

/*
 * Does what is due or was asked for. Returns the nanoseconds until it is next due, or UINT64_MAX.
 */
u64 control__poll(struct control *control, const struct open_events *events);

/* Answers the waiting commands without obeying them, so that their sender can go on. */
void control__only_acknowledge(struct control *control);
