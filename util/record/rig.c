// SPDX-License-Identifier: GPL-2.0-only
#include "record/rig.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "record/clock.h"
#include "record/refusal.h"
#include "record/targets.h"

enum {
	LONGEST_ATTACH_NS = 500000000,
	USUAL_RING_SIZE = 2 << 20,
	ALL_RINGS_SIZE = 256 << 20, /* the most that is taken unasked */
	SMALLEST_RING_SIZE = 64 << 10,
};

/* Keeps the samplers of the first @threads threads. Members go before their leaders. */
static void close_samplers(struct rig *rig, size_t threads)
{
	for (size_t i = rig->events->count; i--;) {
		struct rigged_event *rigged = &rig->rigged[i];

		while (rigged->samplers.count > threads)
			sampler__close(rigged->samplers.items[--rigged->samplers.count]);
	}
}

void rig__close(struct rig *rig)
{
	if (!rig->rigged)
		return;
	for (size_t i = 0; rig->rings && i < rig__ring_count(rig); i++)
		ring__exit(&rig->rings[i]);
	free(MOVE(rig->rings));
	close_samplers(rig, 0);
	for (size_t i = 0; i < rig->events->count; i++) {
		vector__exit(&rig->rigged[i].cpus);
		vector__exit(&rig->rigged[i].samplers);
		vector__exit(&rig->rigged[i].ids);
	}
	free(MOVE(rig->rigged));
}

static struct error *choose_cpus(struct rig *rig, const char *wanted)
{
	bool records_any = false;

	for (u32 i = 0; i < rig->events->count; i++) {
		const struct event *leader = &rig->events->items[rig->events->items[i].leader];

		/* A task may be named or map a file on any CPU, so the tracker is on all. */
		if (!cpu_list__add_online(&rig->rigged[i].cpus, i == rig->tracker ? NULL : wanted,
					  leader->cpus))
			return error__usage("'%s' is not a list of CPUs, such as 0,2-3",
					    wanted ?: leader->cpus);
		records_any |= rig->rigged[i].cpus.count && (i != rig->tracker || !i);
	}
	if (!records_any)
		return error__new("none of CPUs %s is online and has these events",
				  wanted ?: "0 on");
	return NULL;
}

/* Returns false, and why, if the kernel refuses an event. */
static bool open_thread(struct rig *rig, pid_t tid, struct refusal *refusal)
{
	for (size_t i = 0; i < rig->events->count; i++) {
		struct event *event = &rig->events->items[i];
		struct rigged_event *rigged = &rig->rigged[i];
		struct sampler *sampler;

		if (!rigged->cpus.count)
			continue;

		int errnum = sampler__open(
			&sampler, &event->attr, tid, &rigged->cpus,
			event->leader == i ? NULL
					   : *vector__last(&rig->rigged[event->leader].samplers));

		if (errnum) {
			*refusal = (struct refusal){ event, errnum, tid };
			return false;
		}
		vector__push(&rigged->samplers, sampler);
	}
	return true;
}

static bool open_threads(struct rig *rig, const pid_list *tids, struct refusal *refusal)
{
	size_t opened = 0;

	vector__for_each(tid, tids) {
		if (open_thread(rig, *tid, refusal))
			opened++;
		else if (refusal->errnum == ESRCH)
			close_samplers(rig, opened);
		else
			return false;
	}
	return opened;
}

/*
 * A thread that starts meanwhile may or may not have inherited the events, and nothing tells which.
 * So they are opened afresh until none has started.
 */
static struct error *open_all_threads(struct rig *rig, const struct record_settings *settings,
				      pid_list *tids, struct notes *notes)
{
	struct refusal refusal = { rig->events->items, ESRCH, 0 };
	u64 deadline = clock__read(CLOCK_MONOTONIC) + LONGEST_ATTACH_NS;

	for (;; close_samplers(rig, 0)) {
		if (!open_threads(rig, tids, &refusal)) {
			close_samplers(rig, 0); /* an explanation may need descriptors */
			if (!refusal__work_around(&refusal, rig->events, notes))
				return refusal__explain(&refusal);
		} else if (!targets__add_new_threads(settings, tids)) {
			return NULL;
		} else if (clock__read(CLOCK_MONOTONIC) > deadline) {
			notes__warn(
				notes,
				"threads kept starting during the attach, so some may go unrecorded; start the program under perfline, or use -a");
			return NULL;
		}
	}
}

static u32 usual_pages(const struct rig *rig, const struct record_settings *settings)
{
	size_t size = settings->usual_ring_size ?: USUAL_RING_SIZE;

	while (size > SMALLEST_RING_SIZE && size * rig__ring_count(rig) > ALL_RINGS_SIZE)
		size /= 2;
	return (u32)(size / (size_t)getpagesize());
}

static struct error *map_rings(struct rig *rig, const struct record_settings *settings)
{
	struct sampler *owner = rig->rigged[rig->tracker].samplers.items[0];
	int errnum;

	rig->ring_pages = settings->ring_pages ?: usual_pages(rig, settings);
	while ((errnum = sampler__map_rings(owner, rig->ring_pages))) {
		if (settings->ring_pages ||
		    (long)rig->ring_pages * getpagesize() <= SMALLEST_RING_SIZE)
			return refusal__explain_rings(errnum, rig->ring_pages);
		rig->ring_pages /= 2;
	}
	rig->rings = xcalloc(rig__ring_count(rig), sizeof(*rig->rings));
	for (size_t i = 0; i < rig__ring_count(rig); i++)
		rig->rings[i].page = sampler__ring(owner, i);
	return NULL;
}

static int ring_fd(const struct rig *rig, u32 cpu)
{
	return sampler__fd(rig->rigged[rig->tracker].samplers.items[0], rig__ring_place(rig, cpu));
}

/* libperf has no calls for these. */
static struct error *connect_event(struct rig *rig, const struct event *event,
				   struct rigged_event *rigged)
{
	vector__for_each(sampler, &rigged->samplers) {
		for (size_t place = 0; place < rigged->cpus.count; place++) {
			int fd = sampler__fd(*sampler, place),
			    ring = ring_fd(rig, rigged->cpus.items[place]);
			u64 id = 0;

			if (ioctl(fd, PERF_EVENT_IOC_ID, &id) ||
			    (fd != ring && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring)))
				return error__system(errno, "can't give %s a buffer", event->name);
			vector__push(&rigged->ids, id);
		}
	}
	return NULL;
}

static struct error *plan(struct rig *rig, const struct record_settings *settings,
			  event_list *events)
{
	rig->tracker = record_settings__apply(settings, events);
	rig->events = events;
	rig->rigged = xcalloc(events->count, sizeof(*rig->rigged));
	return choose_cpus(rig, settings->cpus);
}

/* One CPU of each event is enough, and so the command does not inherit a raised limit on files. */
struct error *rig__probe(const struct record_settings *settings, event_list *events)
{
	GUARD(notes__exit) struct notes unheard = NOTES_INIT;
	GUARD(rig__close) struct rig rig = { 0 };
	pid_t tid = record_settings__is_system_wide(settings) ? ALL_THREADS : getpid();

	TRY(plan(&rig, settings, events));
	for (size_t i = 0; i < events->count; i++)
		rig.rigged[i].cpus.count = MIN(rig.rigged[i].cpus.count, (size_t)1);
	for (struct refusal refusal; !open_thread(&rig, tid, &refusal); close_samplers(&rig, 0)) {
		if (!refusal__work_around(&refusal, events, &unheard))
			return refusal__explain(&refusal);
	}
	return NULL;
}

struct error *rig__open(struct rig *rig, const struct record_settings *settings, event_list *events,
			pid_list *tids, struct notes *notes)
{
	TRY(plan(rig, settings, events));
	file__allow_most(); /* one for each event, thread and CPU */
	TRY(open_all_threads(rig, settings, tids, notes));

	TRY(map_rings(rig, settings));
	for (size_t i = 0; i < events->count; i++)
		TRY(connect_event(rig, &events->items[i], &rig->rigged[i]));
	return NULL;
}

struct error *rig__enable(struct rig *rig)
{
	for (size_t i = 0; i < rig->events->count; i++) {
		const struct event *event = &rig->events->items[i];

		if (!event->attr.disabled || event->attr.enable_on_exec)
			continue;
		vector__for_each(sampler, &rig->rigged[i].samplers) {
			int errnum = sampler__enable(*sampler);

			if (errnum)
				return error__system(errnum, "can't start %s", event->name);
		}
	}
	return NULL;
}

void rig__disable(struct rig *rig)
{
	for (size_t i = 0; i < rig->events->count; i++) {
		if (rig->events->items[i].leader != i)
			continue;
		vector__for_each(sampler, &rig->rigged[i].samplers)
			sampler__disable(*sampler);
	}
}
