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

static bool all_events_sample(const struct perf_data *data, u64 field)
{
	vector__for_each(evsel, &data->evlist.evsels) {
		if (!evsel__is_dummy(*evsel) && !evsel__samples(*evsel, field))
			return false;
	}
	return true;
}

struct error *sample_filter__check(const struct sample_filter *filter, const struct perf_data *data)
{
	if (filter->cpus.count && !all_events_sample(data, PERF_SAMPLE_CPU))
		return error__new(
			"%s: does not say which CPU a sample was on; record with --sample-cpu",
			data->path);
	if ((filter->first_time || filter->last_time != UINT64_MAX) &&
	    !all_events_sample(data, PERF_SAMPLE_TIME))
		return error__new("%s: does not say when a sample was taken; record with -T",
				  data->path);
	return NULL;
}

static bool admits(const range_list *ranges, u32 id)
{
	return !ranges->count || range_list__has(ranges, id);
}

bool sample_filter__passes(const struct sample_filter *filter, const struct stamp *stamp,
			   const struct task *task)
{
	return filter->first_time <= stamp->time && stamp->time <= filter->last_time &&
	       admits(&filter->pids, stamp->pid) && admits(&filter->tids, stamp->tid) &&
	       admits(&filter->cpus, stamp->cpu) &&
	       (!filter->comms || str__is_listed(filter->comms, task->comm));
}
