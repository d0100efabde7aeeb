// SPDX-License-Identifier: GPL-2.0-only
#include "session/sample_filter.h"

#include <ctype.h>

#include "base/str.h"

static struct error *parse_ranges(range_list *ranges, const char *option, const char *text)
{
	if (!text || range_list__parse(ranges, text))
		return NULL;
	return error__usage("%s takes a list such as 1,4-7, not '%s'", option, text);
}

/* An empty bound leaves @time as it is. A double would not hold the nanoseconds. */
static bool take_time(const char **text, u64 *time)
{
	const char *start = *text;
	char *at;

	if (!*start || *start == ',')
		return true;

	u64 seconds = strtoull(start, &at, 10);

	*time = seconds * NS_PER_SECOND;
	if (*at == '.') {
		at++;
		for (u64 unit = NS_PER_SECOND / 10; unit && isdigit((u8)*at); unit /= 10)
			*time += unit * (u64)(*at++ - '0');
	}
	*text = at;
	return isdigit((u8)*start) && seconds < UINT64_MAX / NS_PER_SECOND;
}

static struct error *parse_times(struct sample_filter *filter, const char *text)
{
	const char *at = text;

	if (!text ||
	    (take_time(&at, &filter->first_time) && (!*at || *at++ == ',') &&
	     take_time(&at, &filter->last_time) && !*at && filter->first_time <= filter->last_time))
		return NULL;
	return error__usage("--time takes START,STOP in seconds, not '%s'", text);
}

struct error *sample_filter__init(struct sample_filter *filter,
				  const struct sample_filter_options *options)
{
	*filter = (struct sample_filter){ .comms = options->comms, .last_time = UINT64_MAX };
	filter->passes_all = !options->comms && !options->pids && !options->tids &&
			     !options->cpus && !options->time;
	TRY(parse_ranges(&filter->pids, "--pid", options->pids));
	TRY(parse_ranges(&filter->tids, "--tid", options->tids));
	TRY(parse_ranges(&filter->cpus, "--cpu", options->cpus));
	return parse_times(filter, options->time);
}

void sample_filter__exit(struct sample_filter *filter)
{
	vector__exit(&filter->pids);
	vector__exit(&filter->tids);
	vector__exit(&filter->cpus);
}

static struct error *check_field(const struct session *session, u64 field, const char *lack)
{
	const struct evsel *without = NULL;
	bool is_sampled = false;

	vector__for_each(evsel, &session->data->evlist.evsels) {
		if (evsel__is_dummy(*evsel))
			continue;
		if (evsel__samples(*evsel, field))
			is_sampled = true;
		else
			without = *evsel;
	}
	if (without && !is_sampled)
		return error__new("%s: %s", session->data->path, lack);
	if (without)
		notes__warn(session->notes, "%s: %s", without->name, lack);
	return NULL;
}

struct error *sample_filter__check(const struct sample_filter *filter,
				   const struct session *session)
{
	if (filter->cpus.count)
		TRY(check_field(
			session, PERF_SAMPLE_CPU,
			"does not say which CPU a sample was on; record with --sample-cpu"));
	if (filter->first_time || filter->last_time != UINT64_MAX)
		TRY(check_field(session, PERF_SAMPLE_TIME,
				"does not say when a sample was taken; record with -T"));
	return NULL;
}

static bool allows(const range_list *ranges, u32 id)
{
	return !ranges->count || range_list__has(ranges, id);
}

bool sample_filter__passes_time(const struct sample_filter *filter, u64 time)
{
	return filter->first_time <= time && time <= filter->last_time;
}

bool sample_filter__passes_cpu(const struct sample_filter *filter, u32 cpu)
{
	return allows(&filter->cpus, cpu);
}

bool sample_filter__passes_task(const struct sample_filter *filter, const struct task *task)
{
	return allows(&filter->pids, task->pid) && allows(&filter->tids, task->tid) &&
	       (!filter->comms || str__is_listed(filter->comms, task->comm));
}
