// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "cli/record_command.h"
#include "record/registers.h"

enum {
	LARGEST_RING = 1 << 30
};

static struct error *add_event(void *value, const char *text)
{
	struct event_texts *events = value;

	if (events->count == MOST_EVENT_OPTIONS)
		return error__usage("can be given %d times; join events with commas",
				    MOST_EVENT_OPTIONS);
	events->texts[events->count++] = text;
	return NULL;
}

/* Reads a number above 0, and returns what follows it; NULL if there is no such number. */
static const char *read_positive(const char *text, u64 *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	return isdigit(*text) && !errno && *number && *number <= INT64_MAX ? end : NULL;
}

static struct error *parse_positive(void *number, const char *text)
{
	const char *rest = read_positive(text, number);

	return rest && !*rest ? NULL : error__usage("'%s' is not a number above 0", text);
}

/* The kernel's limit is found when it refuses this. */
static struct error *parse_frequency(void *frequency, const char *text)
{
	return parse_positive(frequency, strcmp(text, "max") != 0 ? text : "1000000000");
}

static struct error *choose_frame_pointers(void *value, const char *text UNUSED)
{
	struct stack_choice *stacks = value;

	if (stacks->method == STACKS_AS_OTHERS)
		stacks->method = STACKS_FRAME_POINTERS;
	return NULL;
}

static struct error *parse_stacks(void *stacks, const char *text)
{
	return stack_choice__parse(stacks, text);
}

static struct error *parse_registers(void *mask, const char *text)
{
	if (text)
		return registers__parse(text, mask);
	*(u64 *)mask = registers__all();
	return NULL;
}

/* A number of pages, or a size such as "8M". It is rounded up to a power of two. */
static struct error *parse_pages(void *value, const char *text)
{
	static const char units[] = "BKMG";
	u64 page = (u64)getpagesize(), number;
	const char *rest = read_positive(text, &number);
	const char *unit = rest && rest[0] && !rest[1] ? strchr(units, toupper(rest[0])) : NULL;
	u64 scale = unit ? 1ULL << 10 * (unit - units) : page;
	u32 pages = 1;

	if (!rest || (*rest && !unit) || number > LARGEST_RING / scale)
		return error__usage("'%s' is not a number of pages, or a size such as 8M, up to 1G",
				    text);
	while (pages * page < number * scale)
		pages *= 2;
	*(u32 *)value = pages;
	return NULL;
}

static struct error *parse_compression(void *value, const char *text)
{
	struct record_settings *settings = value;
	u64 number = 1;
	const char *rest = text ? read_positive(text, &number) : "";

	if (text && !strcmp(text, "0"))
		number = 0;
	else if (!rest || *rest || number > (u64)ZSTD_maxCLevel())
		return error__usage("'%s' is not a level from 0 to %d", text, ZSTD_maxCLevel());
	settings->compression_level = (int)number;
	settings->has_compression_level = true;
	return NULL;
}

/* For what we always do. */
static struct error *accept(void *value UNUSED, const char *text UNUSED)
{
	return NULL;
}

#define SETTING(member) offsetof(struct record_settings, member)

const struct option_row target_options[] = {
	OPT_FLAG('a', "all-cpus", SETTING(all_cpus), "record everything that runs"),
	OPT_STRING('C', "cpu", SETTING(cpus), "CPUS",
		   "record what runs on these CPUs, as in 0,2-3"),
	OPT_STRING('p', "pid", SETTING(pids), "PIDS", "record these running processes"),
	OPT_STRING('t', "tid", SETTING(tids), "TIDS", "record these running threads"),
	OPT_END,
};

static const struct option_row sampling_options[] = {
	OPT_STRING('o', "output", SETTING(output), "FILE",
		   "where to write, or - for stdout (default: perf.data)"),
	OPT_INCLUDE(0, target_options),
	OPT_FLAG('i', "no-inherit", SETTING(no_inherit), "don't follow new threads and processes"),
	OPT_CALLBACK('F', "freq", SETTING(frequency), "HZ",
		     "samples a second, or max (default: 4000)", parse_frequency),
	OPT_CALLBACK('c', "count", SETTING(period), "PERIOD", "take one sample in so many events",
		     parse_positive),
	OPT_CALLBACK('g', NULL, SETTING(stacks), NULL, "record stacks, by frame pointers",
		     choose_frame_pointers),
	OPT_CALLBACK(0, "call-graph", SETTING(stacks), "fp|dwarf[,SIZE]",
		     "record stacks, by frame pointers or as copies to unwind", parse_stacks),
	OPT_FLAG('d', "data", SETTING(with_address), "record data addresses"),
	OPT_FLAG('W', "weight", SETTING(with_weight),
		 "record each sample's cost, such as its latency"),
	OPT_FLAG('R', "raw-samples", SETTING(with_raw), "record raw payloads"),
	OPT_FLAG(0, "phys-data", SETTING(with_physical_address), "record physical data addresses"),
	OPT_FLAG(0, "sample-cpu", SETTING(with_cpu), "record each sample's CPU"),
	OPT_CALLBACK(0, "user-regs", SETTING(user_registers), "[REGISTERS]",
		     "record these registers of user space (default: all)", parse_registers),
	OPT_CALLBACK('m', "mmap-pages", SETTING(ring_pages), "PAGES",
		     "the buffer of each CPU, in pages or as in 8M", parse_pages),
	OPT_CALLBACK('z', "compression-level", 0, "[LEVEL]",
		     "compress with zstd (default level: 1)", parse_compression),
	OPT_CALLBACK('T', "timestamp", 0, NULL, "record times, as is always done", accept),
	OPT_CALLBACK(0, "no-bpf-event", 0, NULL, "don't record BPF programs, as is never done",
		     accept),
	OPT_END,
};

const struct option_row recording_options[] = {
	OPT_CALLBACK('e', "event", offsetof(struct record_command, events), "EVENTS",
		     "what to sample (default: cycles, or else cpu-clock)", add_event),
	OPT_INCLUDE(offsetof(struct record_command, settings), sampling_options),
	OPT_FLAG('N', "no-buildid-cache", offsetof(struct record_command, skips_cache),
		 "don't copy the sampled binaries to ~/.debug"),
	OPT_REFUSED('b', "branch-any", NULL),
	OPT_REFUSED('B', "no-buildid", "-N skips the cache"),
	OPT_REFUSED('D', "delay", NULL),
	OPT_REFUSED('G', "cgroup", NULL),
	OPT_REFUSED('I', "intr-regs", NULL),
	OPT_REFUSED('j', "branch-filter", NULL),
	OPT_REFUSED('k', "clockid", NULL),
	OPT_REFUSED('n', "no-samples", NULL),
	OPT_REFUSED('P', "period", NULL),
	OPT_REFUSED('r', "realtime", "run perfline under chrt"),
	OPT_REFUSED('s', "stat", NULL),
	OPT_REFUSED('S', "snapshot", NULL),
	OPT_REFUSED('u', "uid", NULL),
	OPT_REFUSED(0, "all-kernel", "add :k to the events"),
	OPT_REFUSED(0, "all-user", "add :u to the events"),
	OPT_REFUSED(0, "filter", NULL),
	OPT_REFUSED(0, "overwrite", NULL),
	OPT_REFUSED(0, "per-thread", NULL),
	OPT_REFUSED(0, "switch-events", NULL),
	OPT_REFUSED(0, "switch-output", NULL),
	OPT_REFUSED(0, "threads", NULL),
	OPT_END,
};
