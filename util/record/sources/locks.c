// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/locks.h"

#include <sys/stat.h>
#include <unistd.h>

#include "record/refusal.h"
#include "record/sources/kernel_locks.h"
#include "record/sources/limits.h"
#include "record/sources/long_sleeps.h"
#include "record/sources/polled_sleeps.h"
#include "record/sources/sleeps.h"
#include "record/sources/throttle.h"
#include "record/tracefs.h"

enum {
	LOCK_RING_SIZE =
		64 << 20, /* a flood of stacks fills 16 MB while the recorder waits for a CPU */
	FAST_COMPRESSION =
		-5, /* a level of zstd's; the recorder may share its CPU with the program */
	DISTORTING_RATE = 50000, /* at a microsecond or two each, up to a tenth of a CPU */
};

static const struct event_sources this_machine;

/* Standard output, a FIFO or a device. */
static bool is_stream(const char *path)
{
	struct stat status;

	return path && (!strcmp(path, "-") || (!stat(path, &status) && !S_ISREG(status.st_mode)));
}

void record_settings__adapt_to_locks(struct record_settings *settings)
{
	settings->wants_whole_program = true;
	settings->usual_ring_size = LOCK_RING_SIZE;
	settings->distorting_rate = DISTORTING_RATE;

	/* Upstream's `lock report` can't read a compressed stream. */
	if (!settings->has_compression_level && !is_stream(settings->output))
		settings->compression_level = FAST_COMPRESSION;
}

/* Whether the kernel would refuse the tracepoint for lack of rights, whatever its options. */
static bool is_refused(const char *name)
{
	GUARD(event_list__exit) event_list events = { 0 };
	struct error *error = event_list__parse(&events, &this_machine, name);

	error__free(error);
	if (error)
		return true;
	return refusal__is_certain(events.items);
}

struct lock_rights {
	bool has_lockdep, has_contention;
	bool lacks_sleeps, lacks_kernel;
};

static struct error *find_rights(struct lock_rights *rights, const struct record_settings *settings)
{
	/* /proc can't stand in for the tracepoints of a whole machine. */
	bool may_poll = !record_settings__is_system_wide(settings);
	struct error *error =
		tracefs__has(&this_machine, "lock:lock_contended", &rights->has_lockdep);

	if (error && may_poll) {
		error__free(error);
		rights->lacks_sleeps = rights->lacks_kernel = true;
		return NULL;
	}
	if (error)
		return geteuid() ? error__first(refusal__explain_tracefs(&this_machine), error)
				 : error;
	TRY(tracefs__has(&this_machine, "lock:contention_begin", &rights->has_contention));
	rights->lacks_sleeps = may_poll && is_refused("sched:sched_switch");
	rights->lacks_kernel =
		rights->lacks_sleeps &&
		is_refused(rights->has_lockdep ? "lock:lock_contended" : "lock:contention_begin");
	return NULL;
}

struct error *source_list__add_locks(source_list *sources,
				     const struct lock_source_options *options,
				     const struct record_settings *settings, struct notes *notes)
{
	struct lock_rights rights = { 0 };

	TRY(find_rights(&rights, settings));

	const struct running_options running = { rights.lacks_kernel, options->samples_accesses };

	/* A report shows the first event first. */
	if (options->samples_accesses)
		vector__push(sources, running_source(running));
	if (!rights.lacks_kernel && (rights.has_lockdep || rights.has_contention))
		vector__push(sources, kernel_lock_source((struct kernel_lock_options){
					      rights.has_lockdep, options->skips_holders }));
	else if (!rights.lacks_kernel)
		notes__warn(notes, "recorded user-space locks only; the kernel's need Linux 5.19");
	if (rights.lacks_sleeps)
		notes__warn(
			notes,
			"tracepoints are refused, so waits were sampled from /proc; %s need root",
			rights.lacks_kernel ? "wakers and the kernel's locks" : "wakers");
	else
		vector__push(sources, sleep_source());
	if (options->follows_wake_ups && !rights.lacks_sleeps)
		vector__push(sources, wake_up_source());
	if (!options->samples_accesses)
		vector__push(sources, running_source(running));
	vector__push(sources, long_sleep_source());
	if (rights.lacks_sleeps)
		vector__push(sources, polled_sleep_source());
	if (!record_settings__is_system_wide(settings))
		vector__push(sources, limits_source());
	vector__push(sources, throttle_source());
	return NULL;
}
