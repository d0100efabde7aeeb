// SPDX-License-Identifier: GPL-2.0-only
#include "record/open_events.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "record/cgroups.h"
#include "record/clock.h"
#include "record/refusal.h"

enum {
	LONGEST_ATTACH_NS = 500000000,
	USUAL_RING_SIZE = 2 << 20,
	ALL_RINGS_SIZE = 256 << 20, /* the most that is taken unasked */
	SMALLEST_RING_SIZE = 64 << 10,
	WATERMARK_PARTS = 4, /* the recorder is woken when this part of a ring is filled, or less */
	DRIFT_STEPS = 16,
	DRIFT_STEP = 200, /* each is this part of the period */
};

void open_event__close_samplers(struct open_event *one, size_t threads)
{
	while (one->samplers.count > threads)
		sampler__close(one->samplers.items[--one->samplers.count]);
}

/* Members go before their leaders. */
static void close_samplers(struct open_events *opened, size_t threads)
{
	for (size_t i = opened->events->count; i--;)
		open_event__close_samplers(&opened->items[i], threads);
}

void open_events__close(struct open_events *opened)
{
	if (!opened->items)
		return;
	for (size_t i = 0; opened->rings && i < open_events__ring_count(opened); i++)
		ring__exit(&opened->rings[i]);
	free(MOVE(opened->rings));
	close_samplers(opened, 0);
	for (size_t i = 0; i < opened->events->count; i++) {
		if (opened->items[i].cgroup)
			file__close(&opened->items[i].cgroup);
		vector__exit(&opened->items[i].cpus);
		vector__exit(&opened->items[i].samplers);
		vector__exit(&opened->items[i].ids);
		vector__exit(&opened->items[i].listed_ids);
		sampler__close(opened->items[i].placeholder);
	}
	vector__exit(&opened->reopenings);
	free(MOVE(opened->items));
}

static struct error *choose_cpus(struct open_events *opened, const char *wanted)
{
	bool records_any = false;

	for (u32 i = 0; i < opened->events->count; i++) {
		const struct event *leader =
			&opened->events->items[opened->events->items[i].leader];

		/* A task may be named or map a file on any CPU, so the tracker is on all. */
		if (!cpu_list__add_online(&opened->items[i].cpus,
					  i == opened->tracker ? NULL : wanted, leader->cpus))
			return error__usage("'%s' is not a list of CPUs, such as 0,2-3",
					    wanted ?: leader->cpus);
		records_any |= opened->items[i].cpus.count && (i != opened->tracker || !i);
	}
	if (!records_any)
		return error__new("none of CPUs %s is online and has these events",
				  wanted ?: "0 on");
	return NULL;
}

/* Returns false, and why, if the kernel refuses an event. */
static bool open_thread(struct open_events *opened, pid_t tid, struct refusal *refusal)
{
	for (size_t i = 0; i < opened->events->count; i++) {
		struct event *event = &opened->events->items[i];
		struct open_event *one = &opened->items[i];
		struct sampler *sampler;

		/* A synthesized event needs only an id, so it is opened once, on the recorder. */
		if (!one->cpus.count || (event->is_synthesized && one->samplers.count))
			continue;

		const struct sampler *leader =
			event->leader == i ? NULL
					   : *vector__last(&opened->items[event->leader].samplers);
		int errnum = event->cgroup
				     ? sampler__open_in_cgroup(&sampler, &event->attr, one->cgroup,
							       &one->cpus, leader)
				     : sampler__open(&sampler, &event->attr,
						     event->is_synthesized ? OWN_THREAD : tid,
						     &one->cpus, leader);

		if (errnum) {
			*refusal = (struct refusal){ event, errnum, tid };
			return false;
		}
		vector__push(&one->samplers, sampler);
	}
	return true;
}

static bool open_threads(struct open_events *opened, const pid_list *tids, struct refusal *refusal)
{
	size_t count = 0;

	vector__for_each(tid, tids) {
		if (open_thread(opened, *tid, refusal))
			count++;
		else if (refusal->errnum == ESRCH)
			close_samplers(opened, count);
		else
			return false;
	}
	return count;
}

/*
 * A thread that starts meanwhile may or may not have inherited the events, and nothing tells which.
 * So they are opened afresh until none has started.
 */
static struct error *open_all_threads(struct open_events *opened,
				      const struct record_settings *settings,
				      struct targets *targets, struct notes *notes)
{
	struct refusal refusal = { opened->events->items, ESRCH, 0 };
	u64 deadline = clock__read(CLOCK_MONOTONIC) + LONGEST_ATTACH_NS;

	for (;; close_samplers(opened, 0)) {
		if (!open_threads(opened, &targets->threads, &refusal)) {
			close_samplers(opened, 0); /* an explanation may need descriptors */
			if (!refusal__work_around(&refusal, opened->events, notes))
				return refusal__explain(&refusal);
		} else if (!targets__refresh(targets, settings)) {
			return NULL;
		} else if (clock__read(CLOCK_MONOTONIC) > deadline) {
			notes__warn(
				notes,
				"threads kept starting during the attach, so some may go unrecorded; start the program under perfline, or use -a");
			return NULL;
		}
	}
}

static u32 usual_pages(const struct open_events *opened, const struct record_settings *settings)
{
	size_t size = settings->usual_ring_size ?: USUAL_RING_SIZE;

	while (size > SMALLEST_RING_SIZE && size * open_events__ring_count(opened) > ALL_RINGS_SIZE)
		size /= 2;
	return (u32)(size / (size_t)getpagesize());
}

static struct error *map_rings(struct open_events *opened, const struct record_settings *settings)
{
	struct sampler *owner = opened->items[opened->tracker].samplers.items[0];
	int errnum;

	while ((errnum = sampler__map_rings(owner, opened->ring_pages))) {
		if (settings->ring_pages ||
		    (long)opened->ring_pages * getpagesize() <= SMALLEST_RING_SIZE)
			return refusal__explain_rings(errnum, opened->ring_pages);
		opened->ring_pages /= 2;
	}
	return NULL;
}

/*
 * The kernel caps a watermark at the ring's size, and then wakes the recorder only when the ring is
 * full. Returns whether this changed the events.
 */
static bool fit_watermark(struct open_events *opened)
{
	u64 most = (u64)opened->ring_pages * (u64)getpagesize() / WATERMARK_PARTS;
	bool has_changed = false;

	vector__for_each(event, opened->events) {
		if (event->attr.watermark && event->attr.wakeup_watermark > most) {
			event->attr.wakeup_watermark = (u32)most;
			has_changed = true;
		}
	}
	return has_changed;
}

/* Only mapping the rings shows how large they may be, and a watermark is fixed by then. */
static struct error *open_with_rings(struct open_events *opened,
				     const struct record_settings *settings,
				     struct targets *targets, struct notes *notes)
{
	opened->ring_pages = settings->ring_pages ?: usual_pages(opened, settings);
	fit_watermark(opened);
	do {
		close_samplers(opened, 0);
		TRY(open_all_threads(opened, settings, targets, notes));
		TRY(map_rings(opened, settings));
	} while (fit_watermark(opened));

	opened->rings = xcalloc(open_events__ring_count(opened), sizeof(*opened->rings));
	for (size_t i = 0; i < open_events__ring_count(opened); i++)
		opened->rings[i].page =
			sampler__ring(opened->items[opened->tracker].samplers.items[0], i);
	return NULL;
}

static int ring_fd(const struct open_events *opened, u32 cpu)
{
	return sampler__fd(opened->items[opened->tracker].samplers.items[0],
			   open_events__ring_place(opened, cpu));
}

/*
 * A timer counts nanoseconds. Once it is open, the kernel has turned its frequency into a period.
 */
static u64 drifted_period(const struct perf_event_attr *attr, size_t place)
{
	u64 period = attr->freq ? NS_PER_SECOND / attr->sample_freq : attr->sample_period;

	return period + period * (place % DRIFT_STEPS) / DRIFT_STEP;
}

/* libperf has no calls for these. */
struct error *open_events__connect(struct open_events *opened, u32 index)
{
	const struct event *event = &opened->events->items[index];
	struct open_event *one = &opened->items[index];
	const char *filter = event->user_filter ?: event->filter;

	vector__for_each(sampler, &one->samplers) {
		for (size_t place = 0; place < one->cpus.count; place++) {
			int fd = sampler__fd(*sampler, place),
			    ring = ring_fd(opened, one->cpus.items[place]);
			u64 id = 0;

			if (ioctl(fd, PERF_EVENT_IOC_ID, &id) ||
			    (fd != ring && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring)))
				return error__system(errno, "can't give %s a buffer", event->name);
			if (filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter))
				return error__system(errno, "can't give %s the filter '%s'",
						     event->name, filter);
			if (event->drifts && ioctl(fd, PERF_EVENT_IOC_PERIOD,
						   &(u64){ drifted_period(&event->attr, place) }))
				return error__system(errno, "can't set the period of %s",
						     event->name);
			vector__push(&one->ids, id);
		}
	}
	return NULL;
}

static struct error *plan(struct open_events *opened, const struct record_settings *settings,
			  event_list *events)
{
	opened->tracker = record_settings__apply(settings, events);
	opened->events = events;
	opened->items = xcalloc(events->count, sizeof(*opened->items));
	for (size_t i = 0; i < events->count; i++) {
		if (events->items[i].cgroup)
			TRY(cgroup__open(events->items[i].cgroup, &opened->items[i].cgroup));
	}
	return choose_cpus(opened, settings->cpus);
}

/* One CPU of each event is enough, and so the command does not inherit a raised limit on files. */
struct error *open_events__probe(const struct record_settings *settings, event_list *events)
{
	GUARD(notes__exit) struct notes discarded = NOTES_INIT;
	GUARD(open_events__close) struct open_events opened = { 0 };
	pid_t tid = record_settings__is_system_wide(settings) ? ALL_THREADS : getpid();

	TRY(plan(&opened, settings, events));
	for (size_t i = 0; i < events->count; i++)
		opened.items[i].cpus.count = MIN(opened.items[i].cpus.count, (size_t)1);
	for (struct refusal refusal; !open_thread(&opened, tid, &refusal);
	     close_samplers(&opened, 0)) {
		if (!refusal__work_around(&refusal, events, &discarded))
			return refusal__explain(&refusal);
	}
	return NULL;
}

struct error *open_events__open(struct open_events *opened, const struct record_settings *settings,
				event_list *events, struct targets *targets, struct notes *notes)
{
	TRY(plan(opened, settings, events));
	file__allow_most(); /* one for each event, thread and CPU */
	TRY(open_with_rings(opened, settings, targets, notes));
	for (u32 i = 0; i < events->count; i++) {
		struct open_event *one = &opened->items[i];

		TRY(open_events__connect(opened, i));
		vector__for_each(id, &one->ids)
			vector__push(&one->listed_ids, *id);
	}
	return NULL;
}

struct error *open_events__enable(struct open_events *opened, bool is_paused)
{
	for (size_t i = 0; i < opened->events->count; i++) {
		const struct event *event = &opened->events->items[i];

		if (!event->attr.disabled || event->attr.enable_on_exec ||
		    (is_paused && !event__is_dummy(event)))
			continue;
		vector__for_each(sampler, &opened->items[i].samplers) {
			int errnum = sampler__enable(*sampler);

			if (errnum)
				return error__system(errnum, "can't start %s", event->name);
		}
	}
	return NULL;
}

void open_events__disable(struct open_events *opened)
{
	for (size_t i = 0; i < opened->events->count; i++) {
		if (opened->events->items[i].leader != i)
			continue;
		vector__for_each(sampler, &opened->items[i].samplers)
			sampler__disable(*sampler);
	}
}

void open_events__switch(const struct open_events *opened, u32 index, bool is_on)
{
	const struct open_event *event = &opened->items[index];

	/* It fails only for a thread that has gone. */
	vector__for_each(sampler, &event->samplers) {
		for (size_t place = 0; place < event->cpus.count; place++)
			ioctl(sampler__fd(*sampler, place),
			      is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	}
}

bool open_events__switch_named(const struct open_events *opened, const char *name, bool is_on)
{
	bool has_match = false;

	for (u32 i = 0; i < opened->events->count; i++) {
		const struct event *event = &opened->events->items[i];

		if (name ? strcmp(event->name, name) != 0 : event__is_dummy(event))
			continue;
		open_events__switch(opened, i, is_on);
		has_match = true;
	}
	return has_match;
}
