// SPDX-License-Identifier: GPL-2.0-only
#include "cli/control_run.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/spin_count.h"
#include "hists/input.h"
#include "record/sources/one_cpu.h"

enum {
	/* Threads that spin for each other may take hours on one CPU. */
	PATIENCE = 3, /* times the first run's CPU and wall time */
	LEAST_PATIENCE_NS = NS_PER_SECOND,
};

struct command_input command_input__note(void)
{
	struct pollfd input = { STDIN_FILENO, .events = POLLIN };
	bool is_used_up = poll(&input, 1, 0) == 1 && input.revents == POLLHUP;

	return (struct command_input){ is_used_up ? 0 : lseek(STDIN_FILENO, 0, SEEK_CUR) };
}

static u64 timeval__ns(struct timeval time)
{
	return (u64)time.tv_sec * NS_PER_SECOND + (u64)time.tv_usec * 1000;
}

static struct error *count_spinning(struct run_totals *totals, int fd)
{
	GUARD(notes__exit) struct notes unheard = NOTES_INIT;
	AUTO_FREE char *path = file__descriptor_path(fd);
	AUTO_ANALYSIS_INPUT input = { 0 };

	TRY(analysis_input__open(
		&input, &(struct input_options){ .session = { .input = path, .force = true } },
		&unheard));
	return run_totals__count_spinning(totals, input.session);
}

static struct error *sum_up(struct run_totals *totals, const struct recorder *recorder)
{
	const struct workload *workload = &recorder->workload;

	*totals = (struct run_totals){
		.cpu_ns = timeval__ns(workload->usage.ru_utime) +
			  timeval__ns(workload->usage.ru_stime),
		.wall_ns = workload->end_ns - workload->start_ns,
		.context_switches = (u64)(workload->usage.ru_nvcsw + workload->usage.ru_nivcsw),
	};
	return count_spinning(totals, recorder->destination.fd);
}

/* Opens a pipe with one zero byte. If that is gone afterwards, the command needs its input. */
static struct error *open_probe(int *fd)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return error__system(errno, "can't make a pipe");
	*fd = ends[0];

	bool is_written = file__write_all(ends[1], "", 1);

	close(ends[1]);
	return is_written ? NULL : error__system(errno, "can't write to a pipe");
}

static enum control_outcome outcome_of(const struct recorder *first, const struct recorder *second,
				       const struct one_cpu *pinning, int probe)
{
	int unread = 1;

	if (second->was_interrupted)
		return CONTROL_INTERRUPTED;
	if (pinning->has_timed_out)
		return CONTROL_TIMED_OUT;
	if (probe >= 0 && !ioctl(probe, FIONREAD, &unread) && !unread)
		return CONTROL_LACKED_INPUT;
	return first->workload.status == second->workload.status ? CONTROL_FINISHED
								 : CONTROL_ENDED_DIFFERENTLY;
}

static struct error *run_again(struct recorder *first, struct record_source sampler, int probe,
			       const char *path)
{
	struct control_run *control = &first->env.control_run;
	GUARD(notes__exit) struct notes unheard = NOTES_INIT;
	GUARD(event_list__exit) event_list events = { 0 };
	AUTO_FREE source_list sources = { 0 };
	struct one_cpu pinning = { .longest_ns = LEAST_PATIENCE_NS +
						 PATIENCE * MAX(control->parallel.cpu_ns,
								control->parallel.wall_ns) };
	const struct record_settings settings = {
		.output = path,
		.command = first->settings->command,
		.launch = { .input = MAX(probe, 0), .discards_output = true },
		.is_control_run = true,
		.frequency = first->settings->frequency,
		.period = first->settings->period,
	};
	GUARD(recorder__exit) struct recorder second = { &settings, &sources, .notes = &unheard };

	vector__push(&sources, sampler);
	vector__push(&sources, one_cpu_source(&pinning));
	inherited_signals__restore(&first->signals.inherited);
	TRY(source_list__add_events(&sources, &events, &settings, &unheard));
	TRY(recorder__run(&second, &events));
	recorder__stop_command(&second);
	TRY(sum_up(&control->serial, &second));
	control->outcome = outcome_of(first, &second, &pinning, probe);
	return NULL;
}

struct error *control_run__make(struct recorder *first, struct record_source sampler,
				struct command_input input)
{
	AUTO_CLOSE int probe = -1;
	AUTO_FREE char *path = NULL;

	first->env.control_run.outcome = CONTROL_INTERRUPTED;
	if (first->was_interrupted)
		return NULL;
	TRY(sum_up(&first->env.control_run.parallel, first));
	if (input.position < 0)
		TRY(open_probe(&probe));
	else
		lseek(STDIN_FILENO, input.position, SEEK_SET);
	TRY(file__make_temporary(&path));

	struct error *error = run_again(first, sampler, probe, path);

	unlink(path);
	return error;
}
