// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/locks.h"

#include <unistd.h>

#include "record/refusal.h"
#include "record/sources/futex_calls.h"
#include "record/sources/kernel_locks.h"
#include "record/sources/long_sleeps.h"
#include "record/sources/sleeps.h"
#include "record/sources/throttle.h"
#include "record/tracefs.h"

static const struct event_sources this_machine;

/* Whether the kernel would refuse the tracepoint for lack of rights, whatever its options. */
static bool is_refused(const char *name, bool only_user)
{
	GUARD(event_list__exit) event_list events = { 0 };
	struct error *error = event_list__parse(&events, &this_machine, name);

	error__free(error);
	if (error)
		return true;
	events.items->attr.exclude_kernel = only_user;
	return refusal__is_certain(events.items);
}

struct error *source_list__add_locks(source_list *sources,
				     const struct lock_source_options *options,
				     const struct record_settings *settings, struct notes *notes)
{
	bool has_lockdep, has_contention;
	struct error *error = tracefs__has(&this_machine, "lock:lock_contended", &has_lockdep);

	if (error)
		return geteuid() ? error__first(refusal__explain_tracefs(&this_machine), error)
				 : error;
	TRY(tracefs__has(&this_machine, "lock:contention_begin", &has_contention));

	/* Where no fewer rights would help, the refusal is left to explain itself. */
	bool may_fall_back = !record_settings__is_system_wide(settings) &&
			     !is_refused("syscalls:sys_enter_futex", true);
	bool lacks_sleeps = may_fall_back && is_refused("sched:sched_switch", false);
	bool lacks_kernel =
		lacks_sleeps &&
		is_refused(has_lockdep ? "lock:lock_contended" : "lock:contention_begin", false);

	if (lacks_kernel)
		notes__warn(notes, "recorded user-space locks only; to see the kernel's too, run "
				   "'sudo sysctl kernel.perf_event_paranoid=-1'");
	else if (has_lockdep || has_contention)
		vector__push(sources, kernel_lock_source((struct kernel_lock_options){
					      has_lockdep, options->skips_holders }));
	else
		notes__warn(notes, "recorded user-space locks only; the kernel's need Linux 5.19");
	if (lacks_sleeps && !lacks_kernel)
		notes__warn(
			notes,
			"recorded futex calls in place of all sleeps, as events/sched in tracefs can't be read");
	vector__push(sources, lacks_sleeps ? futex_call_source() : sleep_source());
	vector__push(sources, long_sleep_source());
	if (!lacks_kernel)
		vector__push(sources, throttle_source());
	return NULL;
}
