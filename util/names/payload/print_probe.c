// SPDX-License-Identifier: GPL-2.0-only
#include "names/payload/print_probe.h"

#include <byteswap.h>
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "names/payload/print_bounds.h"

enum {
	PROBE_CPU_MICROSECONDS = 500000,
	PROBE_PAYLOAD_SIZE = 512,
};

/* Each line is 0xADDRESS : "TEXT". They let %s print a pointer to a constant of the kernel's. */
static void add_kernel_strings(struct tep_handle *handle, const char *lines)
{
	static const char separator[] = " : \"";

	str__for_each_piece(line, lines, "\n") {
		char *end, *text = strstr(line, separator);
		u64 address = strtoull(line, &end, 16);

		/* libtraceevent looks for a closing "\\n" and a quote, whatever the length. */
		if (text != end || strlen(text += strlen(separator)) < strlen("..\""))
			continue;
		if (tep_register_print_string(handle, text, address))
			out_of_memory();
	}
}

struct tep_handle *print_handle__new(const struct perf_data *data)
{
	struct tep_handle *handle = must_allocate(tep_alloc());

	tep_set_file_bigendian(handle, tep_is_file_bigendian(data->tracing) ? TEP_BIG_ENDIAN
									    : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(handle, tep_is_bigendian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(handle, tep_get_long_size(data->tracing));
	if (data->kernel_strings)
		add_kernel_strings(handle, data->kernel_strings);
	return handle;
}

struct tep_event *print_handle__parse(struct tep_handle *handle, const struct evsel *evsel)
{
	struct tep_event *event = NULL;

	if (tep_parse_format(handle, &event, evsel->format_text, strlen(evsel->format_text),
			     evsel->tracepoint->system))
		return NULL;
	return event;
}

bool print_handle__print(struct tep_event *event, u8 *buffer, size_t size, struct trace_seq *text)
{
	struct tep_record record = { .data = buffer, .size = (int)size };
	u16 type = (u16)event->id;

	if (tep_is_file_bigendian(event->tep) != (bool)tep_is_bigendian())
		type = bswap_16(type);
	memcpy(buffer, &type, sizeof(type));
	if (!print_format__takes(event, buffer, size))
		return false;
	trace_seq_reset(text);
	tep_print_event(event->tep, text, &record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(text);
	return true;
}

/* Zeros show a division by a field, and the others an index that nothing checks. */
static bool try_format(const struct perf_data *data, const struct evsel *evsel)
{
	static const u8 fills[] = { 0x00, 0x01, 0x7f, 0xff };
	struct tep_handle *handle = print_handle__new(data);
	struct tep_event *event = print_handle__parse(handle, evsel);
	AUTO_FREE u8 *buffer = xcalloc(PRINT_BUFFER_SIZE, 1);
	struct trace_seq text;

	if (!event || event->flags & TEP_EVENT_FL_FAILED ||
	    !print_format__is_bounded(&event->print_fmt))
		return false;
	trace_seq_init(&text);
	for (size_t i = 0; i < ARRAY_SIZE(fills); i++) {
		memset(buffer, fills[i], PROBE_PAYLOAD_SIZE);
		print_handle__print(event, buffer, PROBE_PAYLOAD_SIZE, &text);
	}
	tep_free(handle);
	return true;
}

/* The limit is on CPU time, so that a busy machine gives the same verdict as an idle one. */
static void confine_child(void)
{
	const struct itimerval limit = { .it_value.tv_usec = PROBE_CPU_MICROSECONDS };

	prctl(PR_SET_DUMPABLE, 0);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	signal(SIGPROF, SIG_DFL);
	setitimer(ITIMER_PROF, &limit, NULL);
}

bool print_probe__passes(const struct perf_data *data, const struct evsel *evsel)
{
	pid_t child = fork();
	int status;

	if (child < 0)
		return false;
	if (!child) {
		confine_child();
		_exit(!try_format(data, evsel));
	}
	while (waitpid(child, &status, 0) < 0)
		if (errno != EINTR)
			return false;
	return !status;
}
