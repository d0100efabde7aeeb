// SPDX-License-Identifier: GPL-2.0-only
#include "session/sample_filter.h"

#include <ctype.h>

#define NS_PER_SECOND 1000000000

static bool take_number(const char **text, u64 limit, u64 *number)
{
	char *end;

	if (!isdigit((u8) * *text))
		return false;
	*number = strtoull(*text, &end, 10);
	*text = end;
	return *number < limit;
}

static bool take_byte(const char **text, char byte)
{
	if (**text != byte)
		return false;
	++*text;
	return true;
}

static bool take_range(const char **text, id_ranges *ranges)
{
	u64 first, last;

	if (!take_number(text, ID_UNKNOWN, &first))
		return false;
	last = first;
	if (take_byte(text, '-') && !take_number(text, ID_UNKNOWN, &last))
		return false;
	vector__push(ranges, (struct cpu_range){ (u32)first, (u32)last });
	return first <= last;
}

static struct error *parse_ranges(id_ranges *ranges, const char *option, const char *text)
{
	if (!text)
		return NULL;
	for (const char *at = text; take_range(&at, ranges);) {
		if (!*at)
			return NULL;
		if (!take_byte(&at, ','))
			break;
	}
	return error__usage("%s takes a list such as 1,4-7, not '%s'", option, text);
}

/* An empty bound leaves @time as it is. A double would not hold the nanoseconds. */
static bool take_time(const char **text, u64 *time)
{
	if (!**text || **text == ',')
		return true;
	if (!take_number(text, UINT64_MAX / NS_PER_SECOND, time))
		return false;
	*time *= NS_PER_SECOND;
	if (take_byte(text, '.'))
		for (u64 unit = NS_PER_SECOND / 10; unit && isdigit((u8) * *text); unit /= 10)
			*time += unit * (u64)(*(*text)++ - '0');
	return true;
}

static struct error *parse_times(struct sample_filter *filter, const char *text)
{
	const char *at = text;

	if (!text ||
	    (take_time(&at, &filter->first_time) && (!*at || take_byte(&at, ',')) &&
	     take_time(&at, &filter->last_time) && !*at && filter->first_time <= filter->last_time))
		return NULL;
	return error__usage("--time takes START,STOP in seconds, not '%s'", text);
}

struct error *sample_filter__init(struct sample_filter *filter,
				  const struct sample_filter_options *options)
{
	AUTO_FREE char *comms = options->comms ? xstrdup(options->comms) : NULL;

	*filter = (struct sample_filter){ .last_time = UINT64_MAX };
	filter->passes_all = !options->comms && !options->pids && !options->tids &&
			     !options->cpus && !options->time;
	for (char *rest = comms, *comm; (comm = strsep(&rest, ","));)
		interner__string(&filter->comms, comm);
	TRY(parse_ranges(&filter->pids, "--pid", options->pids));
	TRY(parse_ranges(&filter->tids, "--tid", options->tids));
	TRY(parse_ranges(&filter->cpus, "--cpu", options->cpus));
	return parse_times(filter, options->time);
}

void sample_filter__exit(struct sample_filter *filter)
{
	interner__exit(&filter->comms);
	vector__exit(&filter->pids);
	vector__exit(&filter->tids);
	vector__exit(&filter->cpus);
}

static bool admits(const id_ranges *ranges, u32 id)
{
	vector__for_each(range, ranges)
		if (range->first <= id && id <= range->last)
			return true;
	return !ranges->count;
}

bool sample_filter__passes(const struct sample_filter *filter, const struct stamp *stamp,
			   const struct task *task)
{
	return filter->first_time <= stamp->time && stamp->time <= filter->last_time &&
	       admits(&filter->pids, stamp->pid) && admits(&filter->tids, stamp->tid) &&
	       admits(&filter->cpus, stamp->cpu) &&
	       (!filter->comms.by_id.count ||
		interner__find(&filter->comms, task->comm, strlen(task->comm)));
}
