// SPDX-License-Identifier: GPL-2.0-only
#include "record/refusal.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "record/kernel_files.h"
#include "record/sampler.h"
#include "record/settings.h"
#include "record/tracefs.h"

/* Returns 0 if this process may open @attr for itself, and else the kernel's errno. */
static int try_open(struct perf_event_attr attr)
{
	AUTO_FREE cpu_list cpus = { 0 };
	struct sampler *sampler;

	attr.size = sizeof(attr);
	attr.sample_period = 1;
	attr.disabled = 1;
	if (!cpu_list__add_online(&cpus, NULL, NULL))
		return ENODEV;
	cpus.count = MIN(cpus.count, (size_t)1);

	int errnum = sampler__open(&sampler, &attr, getpid(), &cpus, NULL);

	if (!errnum)
		sampler__close(sampler);
	return errnum;
}

/*
 * EINVAL does not say which attribute is at fault. So a feature is tried alone, on an event that
 * every kernel has, and is given up only if it is refused there too.
 */
static bool kernel_lacks(struct perf_event_attr feature)
{
	feature.type = PERF_TYPE_SOFTWARE;
	feature.config = PERF_COUNT_SW_DUMMY;
	feature.exclude_kernel = 1;
	return try_open(feature) == EINVAL;
}

static bool is_denial(int errnum)
{
	return errnum == EACCES || errnum == EPERM;
}

static bool is_absence(int errnum)
{
	return errnum == ENOENT || errnum == ENODEV || errnum == ENXIO || errnum == EOPNOTSUPP;
}

static void rename_event(struct event *event, char *name)
{
	free(event->name);
	event->name = name;
}

/* A tracepoint is in the kernel, so it would only fall silent. */
static bool keep_to_user_space(const struct refusal *refusal, event_list *events UNUSED,
			       struct notes *notes)
{
	struct event *event = refusal->event;
	const char *modifiers = strrchr(event->name, ':');
	bool takes_modifier = strchr(event->name, '/') || (modifiers && !isdigit(modifiers[1]));

	if (!is_denial(refusal->errnum) || refusal->tid == ALL_THREADS || event->has_privilege ||
	    event->attr.exclude_kernel || event->attr.type == PERF_TYPE_TRACEPOINT)
		return false;
	event->attr.exclude_kernel = event->attr.exclude_hv = 1;
	attr__restrict_callchain(&event->attr);
	rename_event(event, xasprintf("%s%su", event->name, takes_modifier ? "" : ":"));
	notes__warn(notes, "recorded user space only; to see the kernel too, run "
			   "'sudo sysctl kernel.perf_event_paranoid=1'");
	return true;
}

static bool lower_precision(const struct refusal *refusal, event_list *events UNUSED,
			    struct notes *notes UNUSED)
{
	struct event *event = refusal->event;

	if (is_denial(refusal->errnum) || !event->wants_most_precise ||
	    event->attr.precise_ip <= (event->needs_precision ? 1 : 0))
		return false;
	event->attr.precise_ip--;
	return true;
}

static bool use_timer(const struct refusal *refusal, event_list *events UNUSED, struct notes *notes)
{
	struct event *event = refusal->event;
	struct perf_event_attr *attr = &event->attr;

	if (!is_absence(refusal->errnum) || attr->type != PERF_TYPE_HARDWARE ||
	    attr->config != PERF_COUNT_HW_CPU_CYCLES || attr->branch_sample_type)
		return false;
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->precise_ip = 0;
	rename_event(event, xasprintf("cpu-clock%s", attr->exclude_kernel ? ":u"
						     : attr->exclude_user ? ":k"
									  : ""));
	notes__warn(notes, "this machine can't count cycles, so cpu-clock was sampled instead");
	return true;
}

static bool lower_frequency(const struct refusal *refusal, event_list *events UNUSED,
			    struct notes *notes)
{
	struct perf_event_attr *attr = &refusal->event->attr;
	long most = kernel_setting__read("perf_event_max_sample_rate");

	if (refusal->errnum != EINVAL || !attr->freq || most <= 0 || attr->sample_freq <= (u64)most)
		return false;
	attr->sample_freq = (u64)most;
	notes__warn(notes,
		    "sampled at %ld Hz, the most that kernel.perf_event_max_sample_rate allows",
		    most);
	return true;
}

/* Before Linux 6.12, counters can't be read in the samples of an inherited event. */
static bool stop_inheriting(const struct refusal *refusal, event_list *events, struct notes *notes)
{
	const struct perf_event_attr *attr = &refusal->event->attr;

	if (refusal->errnum != EINVAL || !attr->inherit ||
	    !(attr->sample_type & PERF_SAMPLE_READ) ||
	    !kernel_lacks((struct perf_event_attr){
		    .inherit = 1, .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID }))
		return false;
	vector__for_each(event, events) {
		if (event->leader == refusal->event->leader)
			event->attr.inherit = 0;
	}
	notes__warn(notes,
		    "this kernel can't follow new threads with :S, so only the first was sampled");
	return true;
}

/* Linux 6.0 added the count of lost samples, and 5.12 build ids in mappings. */
static bool drop_new_features(const struct refusal *refusal, event_list *events,
			      struct notes *notes UNUSED)
{
	struct perf_event_attr *attr = &refusal->event->attr;

	if (refusal->errnum != EINVAL)
		return false;
	if (attr->read_format & READ_FORMAT_LOST &&
	    kernel_lacks((struct perf_event_attr){ .read_format = READ_FORMAT_LOST })) {
		vector__for_each(event, events)
			event->attr.read_format &= ~(u64)READ_FORMAT_LOST;
		return true;
	}
	if (!attr->build_id || !kernel_lacks((struct perf_event_attr){ .build_id = 1 }))
		return false;
	attr->build_id = 0;
	return true;
}

/* Many PMUs can't tell a guest from its host, and refuse to be asked. */
static bool include_guests(const struct refusal *refusal, event_list *events UNUSED,
			   struct notes *notes UNUSED)
{
	struct event *event = refusal->event;

	if ((refusal->errnum != EINVAL && refusal->errnum != EOPNOTSUPP) ||
	    !event->attr.exclude_guest)
		return false;
	event->attr.exclude_guest = 0;
	return true;
}

/* Physical addresses are a secret of the kernel's, and only refine a report. */
static bool drop_physical_address(const struct refusal *refusal, event_list *events UNUSED,
				  struct notes *notes)
{
	struct event *event = refusal->event;

	if (!is_denial(refusal->errnum) || !event->is_default ||
	    !(event->attr.sample_type & PERF_SAMPLE_PHYS_ADDR))
		return false;
	event->attr.sample_type &= ~(u64)PERF_SAMPLE_PHYS_ADDR;
	notes__detail(notes, "left out physical addresses, which need the right to see the kernel");
	return true;
}

bool refusal__work_around(const struct refusal *refusal, event_list *events, struct notes *notes)
{
	/*
	 * Each applies only so many times, so the attempts come to an end. Nothing is ever taken
	 * back, so those that know the cause stand before those that guess, from include_guests on.
	 */
	static bool (*const remedies[])(const struct refusal *, event_list *, struct notes *) = {
		keep_to_user_space, drop_physical_address, lower_frequency, drop_new_features,
		stop_inheriting,    include_guests,	   lower_precision, use_timer,
	};

	for (size_t i = 0; i < ARRAY_SIZE(remedies); i++) {
		if (remedies[i](refusal, events, notes))
			return true;
	}
	return false;
}

/* The highest kernel.perf_event_paranoid under which anyone may open the event. */
static long tolerated_paranoia(const struct refusal *refusal)
{
	const struct perf_event_attr *attr = &refusal->event->attr;

	if (attr->type == PERF_TYPE_TRACEPOINT && (attr->sample_type & PERF_SAMPLE_RAW))
		return -1;
	if (refusal->tid == ALL_THREADS)
		return 0;
	return attr->exclude_kernel && !(attr->sample_type & PERF_SAMPLE_PHYS_ADDR) ? 2 : 1;
}

static bool is_under_seccomp(void)
{
	AUTO_FREE char *status = kernel_file__read("/proc/self/status");

	return status && strstr(status, "\nSeccomp:\t2");
}

static char *explain_denial(const struct refusal *refusal)
{
	long paranoia = kernel_setting__read("perf_event_paranoid"),
	     tolerated = tolerated_paranoia(refusal);

	/* A filter answers EPERM, which the paranoia does only for tracepoints. */
	if (refusal->errnum == EPERM && is_under_seccomp())
		return xstrdup("a seccomp filter forbids it, as in a container; start that with "
			       "'--cap-add PERFMON' or '--security-opt seccomp=unconfined'");
	if (refusal->tid != ALL_THREADS && kill(refusal->tid, 0) && errno == EPERM)
		return xasprintf("thread %d is another user's; record as that user, or with sudo",
				 refusal->tid);
	if (paranoia > tolerated && geteuid())
		return xasprintf(
			"kernel.perf_event_paranoid is %ld; run "
			"'sudo sysctl kernel.perf_event_paranoid=%ld', or use sudo or CAP_PERFMON",
			paranoia, tolerated);
	return xstrdup(
		"permission denied; it takes CAP_PERFMON in the initial user namespace, and a "
		"security policy that allows perf_event_open");
}

static const char *usual_cause(const struct refusal *refusal)
{
	static const char too_many_files[] =
		"too many files are open, as attaching takes one for each event, thread and CPU; "
		"raise the hard limit of 'ulimit -n', start the program under perfline, or "
		"record the whole machine with -a";
	static const char *const causes[] = {
		[ESRCH] = "the process has gone",
		[EMFILE] = too_many_files,
		[ENOSPC] = "no hardware is free for it; record fewer breakpoints or events",
		[EBUSY] = "another program has sole use of the counters",
		[ENOSYS] =
			"the kernel lacks perf events, or a container's seccomp profile hides them",
		[EOVERFLOW] = "its stacks are deeper than kernel.perf_event_max_stack",
		[EINVAL] = "the kernel does not accept it with these terms and options",
	};

	if (refusal->event->needs_precision &&
	    (refusal->errnum == EINVAL || refusal->errnum == EOPNOTSUPP))
		return "this machine can't sample it precisely, and so gives no addresses; try --timer";
	if (refusal->event->attr.branch_sample_type &&
	    (is_absence(refusal->errnum) || refusal->errnum == EINVAL))
		return "this machine can't record its branches, and virtual machines often can't; for stacks, try --call-graph dwarf";
	if (is_absence(refusal->errnum))
		return "this machine can't sample it, and virtual machines often can't; try -e cpu-clock";
	if ((size_t)refusal->errnum < ARRAY_SIZE(causes) && causes[refusal->errnum])
		return causes[refusal->errnum];
	return strerror(refusal->errnum);
}

struct error *refusal__explain(const struct refusal *refusal)
{
	AUTO_FREE char *denial = is_denial(refusal->errnum) ? explain_denial(refusal) : NULL;

	return error__new("can't record %s: %s", refusal->event->name,
			  denial ?: usual_cause(refusal));
}

bool refusal__is_certain(const struct event *tracepoint)
{
	struct perf_event_attr attr = tracepoint->attr;

	attr.sample_type = PERF_SAMPLE_RAW;
	return is_denial(try_open(attr));
}

struct error *refusal__explain_tracefs(const struct event_sources *sources)
{
	AUTO_FREE char *remedy = tracefs__remedy(sources);

	return error__new("no permission to use tracepoints; run as root, or allow it with '%s%s'",
			  remedy,
			  kernel_setting__read("perf_event_paranoid") < 0
				  ? ""
				  : " && sudo sysctl kernel.perf_event_paranoid=-1");
}

struct error *refusal__explain_rings(int errnum, u32 pages)
{
	long size_kb = (long)pages * getpagesize() / 1024;

	if (errnum == EPERM)
		return error__new(
			"can't lock %ld KB of memory for each CPU; use a smaller -m, raise "
			"'ulimit -l', or run 'sudo sysctl kernel.perf_event_mlock_kb=%ld'",
			size_kb, size_kb + getpagesize() / 1024);
	return error__new("can't have a buffer of %ld KB for each CPU (%s); use a smaller -m",
			  size_kb, strerror(errnum));
}
