// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/support/simulated_recorder.h"

#include <linux/futex.h>
#include <stdio.h>

#include "data/futex_call.h"
#include "data/limit_events.h"
#include "data/lock_events.h"
#include "tests/unit/support/recording_parts.h"

#define STACKS 0x7ffc00000000ULL
#define HEAP 0x560000000000ULL

/* These are the positions of the events, which differ by method. */
enum {
	EVENT_SWITCHES,
	EVENT_TIMER,
	EVENT_SLEEP,
	EVENT_WAKE,
	EVENT_LIMITS,
	EVENT_WAKE_UP,

	EVENT_FUTEX_STATE = EVENT_SLEEP,

	EVENT_FUTEX_CALL = 0,
	EVENT_FUTEX_RETURN,
};

enum {
	STACK_SPACING = 1 << 20,
	OBJECT_SPACING = 64,
	OWNER_WORD = 2,
	USERS_WORD = 3,
	IN_HARD_INTERRUPT = 0x08,
	SAMPLED_REGISTERS = 1 << 3 | 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8, /* dx, si, di, sp and ip */

	/* The numbers of x86-64's system calls. */
	CALL_READ = 0,
	CALL_FUTEX = 202,
	CALL_CLOCK_NANOSLEEP = 230,
};

/* One payload serves every tracepoint, since each format names only the fields that it has. */
struct payload {
	u16 type;
	u8 flags, preempt_count;
	u32 tid;
	u64 address, operation, value;
};

static struct perf_event_attr with_stacks(u64 fields)
{
	return (struct perf_event_attr){
		.sample_type =
			USUAL_FIELDS | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | fields,
		.sample_regs_user = SAMPLED_REGISTERS,
		.sample_stack_user = MOST_SIMULATED_FRAMES * sizeof(u64),
		.exclude_callchain_user = 1,
	};
}

static void add_dummy(struct recording *recording, const char *name, struct perf_event_attr attr)
{
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	recording__event(recording, .name = name, .attr = attr);
}

static void add_events(struct recording *recording, enum recording_method method)
{
	struct perf_event_attr timer = with_stacks(0);

	if (method == METHOD_FUTEX_CALLS) {
		recording__event(recording, .name = "syscalls:sys_enter_futex",
				 .attr = with_stacks(PERF_SAMPLE_RAW),
				 .fields = FIELD("u32 * uaddr", 8, 8, 0) FIELD("int op", 16, 8, 0)
					 FIELD("u32 val", 24, 8, 0));
		recording__event(recording, .name = "syscalls:sys_exit_futex",
				 .fields = FIELD("long ret", 24, 8, 1));
		return;
	}
	add_dummy(recording, "dummy:u", (struct perf_event_attr){ .context_switch = 1 });
	timer.type = PERF_TYPE_SOFTWARE;
	timer.config = PERF_COUNT_SW_CPU_CLOCK;
	timer.exclude_idle = 1;
	recording__event(recording, .name = "cpu-clock:I", .attr = timer);
	if (method == METHOD_POLLED) {
		add_dummy(recording, FUTEX_STATE_EVENT,
			  with_stacks(PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW));
		add_dummy(recording, POLLED_SLEEPS_EVENT, (struct perf_event_attr){ 0 });
		return;
	}
	recording__event(recording, .name = "sched:sched_switch",
			 .attr = with_stacks(PERF_SAMPLE_RAW | PERF_SAMPLE_CALLCHAIN),
			 .fields = FIELD("pid_t prev_pid", 24, 4, 1));
	recording__event(recording, .name = "sched:sched_waking",
			 .attr = with_stacks(PERF_SAMPLE_RAW),
			 .fields = FIELD("pid_t pid", 24, 4, 1));
}

static void add_limit_of(struct recording *recording, u32 thread, u64 time,
			 struct limit_payload head, const char *text)
{
	struct {
		struct limit_payload head;
		char text[16];
	} payload = { head, "" };

	snprintf(payload.text, sizeof(payload.text), "%s", text);
	recording__sample(recording, EVENT_LIMITS, .pid = SIMULATED_PID,
			  .tid = SIMULATED_PID + thread, .time = time, .raw = BYTES_OF(payload));
}

static void add_limit(const struct simulated_recorder *recorder, u64 time,
		      struct limit_payload head, const char *text)
{
	if (recorder->options->method != METHOD_FUTEX_CALLS)
		add_limit_of(recorder->recording, 0, time, head, text);
}

void simulation__record_affinity(struct simulation *simulation, u32 thread, u64 time,
				 const char *cpus)
{
	add_limit_of(simulation->recording, thread, time,
		     (struct limit_payload){ .kind = LIMIT_AFFINITY }, cpus);
}

/* Only the main thread gets samples, and the others inherit its limits. */
static void add_first_limits(const struct simulated_recorder *recorder, u64 time)
{
	const struct simulation_options *options = recorder->options;
	AUTO_FREE char *affinity =
		xasprintf("%u-%u", options->cpus - (options->allowed_cpus ?: options->cpus),
			  options->cpus - 1);

	add_limit(recorder, time, (struct limit_payload){ .kind = LIMIT_AFFINITY }, affinity);
	add_limit(recorder, time,
		  (struct limit_payload){ LIMIT_PROCESS, SIMULATED_PID - 1,
					  .cgroup = options->quota_ns != 0 },
		  "program -x");
}

void simulated_recorder__quota(const struct simulated_recorder *recorder, u64 time,
			       u64 throttled_ns)
{
	if (recorder->options->quota_ns)
		add_limit(recorder, time,
			  (struct limit_payload){
				  LIMIT_QUOTA, 0, 1, .quota_ns = recorder->options->quota_ns,
				  .period_ns = QUOTA_PERIOD_NS, .throttled_ns = throttled_ns },
			  "");
}

void simulated_recorder__init(struct simulated_recorder *recorder,
			      const struct simulation_options *options, u64 time)
{
	*recorder = (struct simulated_recorder){ options, simulated_program__get(), NULL };
	recorder->recording = recording__new();
	add_events(recorder->recording, options->method);
	if (options->method != METHOD_FUTEX_CALLS)
		add_dummy(
			recorder->recording, LIMITS_EVENT,
			(struct perf_event_attr){ .sample_type = USUAL_FIELDS | PERF_SAMPLE_RAW });
	if (options->method == METHOD_TRACEPOINTS)
		recording__event(
			recorder->recording, .name = WAKE_UP_EVENT,
			.attr = { PERF_TYPE_TRACEPOINT,
				  .config =
					  recorder->recording->events.items[EVENT_WAKE].attr.config,
				  .sample_type = USUAL_FIELDS | PERF_SAMPLE_RAW });
	recording__string(recorder->recording, FEATURE_ARCH, "x86_64");
	recording__cpus(recorder->recording, options->cpus);
	recording__comm(recorder->recording, .pid = SIMULATED_PID, .time = time, .name = "program",
			.is_exec = true);
	simulated_program__map(recorder->program, recorder->recording, time);
	add_first_limits(recorder, time);
}

void simulated_recorder__fork(const struct simulated_recorder *recorder, u32 thread, u64 time)
{
	recording__fork(recorder->recording, .pid = SIMULATED_PID, .tid = SIMULATED_PID + thread,
			.parent_pid = SIMULATED_PID, .time = time);
}

void simulated_recorder__exit_thread(const struct simulated_recorder *recorder,
				     struct simulated_moment at)
{
	recording__exit(recorder->recording, .pid = SIMULATED_PID, .tid = SIMULATED_PID + at.thread,
			.parent_pid = SIMULATED_PID, .cpu = at.cpu, .time = at.time);
}

void simulated_recorder__switch(const struct simulated_recorder *recorder,
				struct simulated_moment at, enum built_switch_kind kind)
{
	if (recorder->options->method != METHOD_FUTEX_CALLS)
		recording__switch(recorder->recording, kind, .pid = SIMULATED_PID,
				  .tid = SIMULATED_PID + at.thread, .cpu = at.cpu, .time = at.time);
}

/* Returns the call on a futex that the action makes, as glibc would, or zeros. */
static struct futex_call futex_call_of(const struct simulated_recorder *recorder,
				       const struct action *action, bool wakes)
{
	u64 on_heap = HEAP + (action->object * (u64)ACTION_KINDS + action->kind) * OBJECT_SPACING;

	switch (action->kind) {
	case ACTION_TAKE:
	case ACTION_RELEASE:
		return (struct futex_call){
			simulated_program__lock(recorder->program, action->object),
			wakes ? FUTEX_WAKE_PRIVATE : FUTEX_WAIT_PRIVATE, wakes ? 1 : MUTEX_CONTENDED
		};
	case ACTION_MEET:
		return (struct futex_call){ on_heap,
					    wakes ? FUTEX_WAKE_PRIVATE : FUTEX_WAIT_PRIVATE,
					    wakes ? INT32_MAX : 0 };
	case ACTION_JOIN:
		return wakes ? (struct futex_call){ 0 }
			     : (struct futex_call){ on_heap, FUTEX_WAIT_BITSET,
						    SIMULATED_PID + action->object };
	default:
		return (struct futex_call){ 0 };
	}
}

/* Completes @sample with the thread's registers and stack. */
static void add_sample(const struct simulated_recorder *recorder, struct simulated_moment at,
		       struct futex_call call, struct built_sample sample)
{
	const struct simulated_stack stack =
		simulated_program__stack(recorder->program, at.function, at.action->kind);
	const u64 registers[] = { call.value, call.operation, call.address,
				  STACKS + (u64)at.thread * STACK_SPACING, stack.pc };

	sample.pid = SIMULATED_PID;
	sample.tid = SIMULATED_PID + at.thread;
	sample.cpu = at.cpu;
	sample.time = at.time;
	sample.ip = sample.callchain.count ? sample.callchain.words[1] : stack.pc;
	sample.user_registers = (struct built_words){ registers, ARRAY_SIZE(registers) };
	sample.user_stack =
		(struct built_bytes){ stack.return_addresses, stack.depth * sizeof(u64) };
	recording__add_sample(recorder->recording, &sample);
}

static bool has_tracepoints_on(const struct simulation_options *options, u64 time)
{
	return options->method == METHOD_TRACEPOINTS &&
	       (!options->window_period_ns ||
		time % options->window_period_ns < options->window_ns);
}

static void add_futex_call(const struct simulated_recorder *recorder, struct simulated_moment at,
			   bool wakes)
{
	const struct futex_call call = futex_call_of(recorder, at.action, wakes);
	const struct payload payload = { .address = call.address,
					 .operation = call.operation,
					 .value = call.value };

	if (recorder->options->method == METHOD_FUTEX_CALLS && call.address)
		add_sample(recorder, at, call,
			   (struct built_sample){ EVENT_FUTEX_CALL, .raw = BYTES_OF(payload) });
}

void simulated_recorder__sleep(const struct simulated_recorder *recorder,
			       struct simulated_moment at)
{
	const struct payload payload = { .value = SIMULATED_PID + at.thread };

	add_futex_call(recorder, at, false);
	if (has_tracepoints_on(recorder->options, at.time))
		add_sample(recorder, at, futex_call_of(recorder, at.action, false),
			   (struct built_sample){
				   EVENT_SLEEP, PERF_RECORD_MISC_KERNEL,
				   .callchain = simulated_program__kernel_stack(at.action->kind),
				   .raw = BYTES_OF(payload) });
}

void simulated_recorder__return(const struct simulated_recorder *recorder,
				struct simulated_moment at)
{
	const struct payload payload = { 0 };

	if (recorder->options->method == METHOD_FUTEX_CALLS &&
	    futex_call_of(recorder, at.action, false).address)
		recording__sample(recorder->recording, EVENT_FUTEX_RETURN, .pid = SIMULATED_PID,
				  .tid = SIMULATED_PID + at.thread, .cpu = at.cpu, .time = at.time,
				  .raw = BYTES_OF(payload));
}

void simulated_recorder__wake_call(const struct simulated_recorder *recorder,
				   struct simulated_moment at)
{
	add_futex_call(recorder, at, true);
	simulated_recorder__return(recorder, at);
}

void simulated_recorder__wake(const struct simulated_recorder *recorder, struct simulated_moment at,
			      u32 sleeper)
{
	const struct payload payload = { .flags = at.action ? 0 : IN_HARD_INTERRUPT,
					 .value = SIMULATED_PID + sleeper };
	const struct built_sample sample = { EVENT_WAKE, .time = at.time,
					     .raw = BYTES_OF(payload) };

	if (recorder->options->method == METHOD_TRACEPOINTS)
		recording__sample(recorder->recording, EVENT_WAKE_UP,
				  .pid = at.action ? SIMULATED_PID : 0,
				  .tid = at.action ? SIMULATED_PID + at.thread : 0, .cpu = at.cpu,
				  .time = at.time, .raw = BYTES_OF(payload));
	if (!has_tracepoints_on(recorder->options, at.time))
		return;
	if (at.action)
		add_sample(recorder, at, futex_call_of(recorder, at.action, true), sample);
	else
		recording__add_sample(recorder->recording, &sample);
}

void simulated_recorder__tick(const struct simulated_recorder *recorder, struct simulated_moment at)
{
	if (recorder->options->method != METHOD_FUTEX_CALLS)
		add_sample(recorder, at, (struct futex_call){ 0 },
			   (struct built_sample){ EVENT_TIMER, .period = MS });
}

void simulated_recorder__poll(const struct simulated_recorder *recorder, struct simulated_moment at,
			      bool is_new, u32 owner_tid)
{
	const struct futex_call call = futex_call_of(recorder, at.action, false);
	struct futex_state state = {
		.words = { [OWNER_WORD] = owner_tid, [USERS_WORD] = !!owner_tid },
		.operation = call.operation,
		.value = call.value,
		.call_number = call.address		       ? CALL_FUTEX
			       : at.action->kind == ACTION_NAP ? CALL_CLOCK_NANOSLEEP
							       : CALL_READ,
	};
	const struct built_sample sample = {
		EVENT_FUTEX_STATE, .pid = SIMULATED_PID, .tid = SIMULATED_PID + at.thread,
		.time = at.time,   .addr = call.address, .raw = BYTES_OF(state)
	};

	if (at.action->kind == ACTION_RECEIVE)
		strcpy(state.wait_channel, "pipe_read");
	if (is_new)
		add_sample(recorder, at, call, sample);
	else
		recording__add_sample(recorder->recording, &sample);
}
