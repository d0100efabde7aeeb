// SPDX-License-Identifier: GPL-2.0-only
#include "record/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include "base/file.h"
#include "base/ranges.h"
#include "base/str.h"
#include "record/clock.h"
#include "record/kernel_files.h"
#include "record/open_events.h"

enum {
	LONGEST_COMMAND = 4096
};

struct error *control_options__parse_delay(void *value, const char *text)
{
	struct control_options *options = value;
	AUTO_FREE range_list ranges = { 0 };

	options->switch_count = 0;
	options->starts_paused = strcmp(text, "0") != 0;
	if (!strcmp(text, "-1") || !options->starts_paused)
		return NULL;

	bool is_valid = range_list__parse(&ranges, text) && ranges.count &&
			2 * ranges.count <= MOST_SWITCH_TIMES;

	for (size_t i = 0; is_valid && i < ranges.count; i++) {
		is_valid = !i || ranges.items[i].first >= ranges.items[i - 1].last;
		options->switch_ms[options->switch_count++] = ranges.items[i].first;
		if (strchr(text, '-'))
			options->switch_ms[options->switch_count++] = ranges.items[i].last;
	}
	options->starts_paused = options->switch_ms[0];
	if (is_valid && (ranges.count == 1 || strchr(text, '-')))
		return NULL;
	return error__usage(
		"'%s' is not -1, a number of milliseconds, or up to %d ascending ranges such as 10-20,30-40",
		text, MOST_SWITCH_TIMES / 2);
}

/* A FIFO is opened for writing too, so that it never ends when the other side closes it. */
static struct error *open_end(const char *name, bool is_fifo, int *fd)
{
	u64 number;

	if (is_fifo) {
		*fd = open(name, O_RDWR | O_NONBLOCK | O_CLOEXEC);
		return *fd < 0 ? error__system(errno, "--control: can't open %s", name) : NULL;
	}
	if (!kernel_number__parse(name, &number) || number > INT_MAX ||
	    fcntl((int)number, F_GETFD) < 0)
		return error__usage("--control: '%s' is not an open descriptor", name);
	*fd = (int)number;
	return NULL;
}

struct error *control__open(struct control *control, const struct control_options *options,
			    void (*tell)(const char *news))
{
	*control = (struct control){ options, tell, .commands = -1, .acknowledgements = -1 };
	if (!options->channel)
		return NULL;

	const char *fifos = str__after(options->channel, "fifo:");
	const char *ends = fifos ?: str__after(options->channel, "fd:");

	if (!ends)
		return error__usage("--control: '%s' is not fd:CONTROL[,ACK] or fifo:CONTROL[,ACK]",
				    options->channel);

	const char *comma = strchrnul(ends, ',');
	AUTO_FREE char *first = xstrndup(ends, (size_t)(comma - ends));

	control->owns_descriptors = fifos;
	TRY(open_end(first, fifos, &control->commands));
	return *comma && comma[1] ? open_end(comma + 1, fifos, &control->acknowledgements) : NULL;
}

void control__close(struct control *control)
{
	if (control->owns_descriptors) {
		file__close(&control->commands);
		file__close(&control->acknowledgements);
	}
}

/* Scripts wait for these lines, so they are spelled as upstream's. */
static void switch_events(struct control *control, const struct open_events *events,
			  const char *name, bool is_on)
{
	const char *state = is_on ? "enabled" : "disabled";
	AUTO_FREE char *news = NULL;

	if (!open_events__switch_named(events, name, is_on))
		news = xasprintf("failed: can't find '%s' event", name ?: "any");
	else
		news = name ? xasprintf("Event %s %s", name, state) : xasprintf("Events %s", state);
	control->tell(news);
}

void control__start(struct control *control)
{
	control->start_ns = clock__read(CLOCK_MONOTONIC);
	if (control->options->starts_paused)
		control->tell("Events disabled");
}

/* The NUL is part of the protocol: programs read five bytes. */
static void acknowledge(const struct control *control)
{
	if (control->acknowledgements >= 0 &&
	    !file__write_all(control->acknowledgements, "ack\n", sizeof("ack\n")))
		control->tell("--control: the acknowledgement could not be written");
}

static void obey(struct control *control, const struct open_events *events, char *line)
{
	const char *verb = strsep(&line, " ");
	bool is_enable = !strcmp(verb, "enable");

	if (is_enable || !strcmp(verb, "disable")) {
		switch_events(control, events, line && *line ? line : NULL, is_enable);
	} else if (!strcmp(verb, "evlist")) {
		vector__for_each(event, events->events)
			control->tell(event->name);
	} else if (!strcmp(verb, "stop")) {
		control->asks_to_stop = true;
	} else if (strcmp(verb, "ping") != 0 && strcmp(verb, "snapshot") != 0) {
		control->tell("--control: that is not enable, disable, evlist, ping or stop");
		return;
	}
	acknowledge(control);
}

/* A command ends with a newline or a NUL, or else with the write that brought it. */
static void read_commands(struct control *control, const struct open_events *events)
{
	struct pollfd channel = { control->commands, .events = POLLIN };
	char text[LONGEST_COMMAND + 1];

	if (poll(&channel, 1, 0) != 1)
		return;

	ssize_t size = read(control->commands, text, LONGEST_COMMAND);

	if (!size || (size < 0 && errno != EAGAIN && errno != EINTR))
		control->commands = -1;
	text[MAX(size, 0)] = '\0';
	for (char *line = text, *end; line < text + size; line = end + 1) {
		end = line + strcspn(line, "\r\n");
		*end = '\0';
		if (*line && events)
			obey(control, events, line);
		else if (*line)
			acknowledge(control);
	}
}

void control__only_acknowledge(struct control *control)
{
	read_commands(control, NULL);
}

u64 control__poll(struct control *control, const struct open_events *events)
{
	const struct control_options *options = control->options;

	if (control->commands >= 0)
		read_commands(control, events);
	for (; control->switches_done < options->switch_count; control->switches_done++) {
		u64 due =
			control->start_ns + options->switch_ms[control->switches_done] * 1000000ULL;
		u64 now = clock__read(CLOCK_MONOTONIC);

		if (now < due)
			return due - now;
		switch_events(control, events, NULL, control->switches_done % 2 == 0);
	}
	return UINT64_MAX;
}
