// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/limits.h"

#include "base/interner.h"
#include "base/str.h"
#include "data/limit_events.h"
#include "data/side_band.h"
#include "record/clock.h"
#include "record/cpu_quota.h"
#include "record/kernel_files.h"
#include "record/machine_load.h"
#include "record/short_command.h"

enum {
	LOOK_PERIOD_NS = 20000000,
	ROUND_PERIOD_NS = 100000000,

	/*
	 * A look reads /proc for some microseconds a thread, and must leave the CPU to the program.
	 */
	MOST_THREADS_PER_LOOK = 32,
	MOST_PROCESSES_PER_LOOK = 16,
};

struct watched_cgroup {
	u64 throttled_before_ns;
	struct limit_payload written;
};

/* The keys are interned. A cgroup's number is its position plus one. */
DEFINE_MAP(watched_cgroups, const char *, struct watched_cgroup);
DEFINE_MAP(cgroup_by_membership, const char *, u64);
DEFINE_MAP(affinity_by_tid, u32, const char *);

struct limit_watch {
	u32 event;
	u64 latest_time; /* of any record. Samples get this, so as not to lengthen the recording. */
	u64 next_look_ns, next_round_ns;
	pid_list new_threads, new_processes;
	size_t turn; /* the position among the recorded threads at which the next round starts */
	struct machine_load first_load;

	struct interner texts;
	struct affinity_by_tid written;
	struct cgroup_by_membership memberships;
	struct watched_cgroups cgroups;
};

static void limit_watch__delete(void *state)
{
	struct limit_watch *watch = state;

	vector__exit(&watch->new_threads);
	vector__exit(&watch->new_processes);
	interner__exit(&watch->texts);
	affinity_by_tid__exit(&watch->written);
	cgroup_by_membership__exit(&watch->memberships);
	watched_cgroups__exit(&watch->cgroups);
	free(watch);
}

static struct error *add_events(void *state, event_list *events,
				const struct record_settings *settings UNUSED,
				struct notes *notes UNUSED)
{
	((struct limit_watch *)state)->event =
		event_list__add_synthesized(events, LIMITS_EVENT, 0, 0);
	return NULL;
}

static void start(void *state, const struct source_context *context)
{
	struct limit_watch *watch = state;

	watch->first_load = machine_load__read();
	vector__for_each(tid, context->threads)
		vector__push(&watch->new_threads, *tid);
	vector__for_each(pid, context->processes)
		vector__push(&watch->new_processes, *pid);
	if (context->processes->count)
		watch->latest_time = clock__read(SHARED_CLOCK);
}

static void see_record(void *state, const struct record *record, const struct stamp *stamp)
{
	struct limit_watch *watch = state;
	struct task_record task;
	struct comm_record comm;

	watch->latest_time = MAX(watch->latest_time, stamp->time);
	if (record->type == PERF_RECORD_EXIT && task_record__decode(&task, record)) {
		affinity_by_tid__remove(&watch->written, task.tid);
	} else if (record->type == PERF_RECORD_FORK && task_record__decode(&task, record)) {
		vector__push(&watch->new_threads, (pid_t)task.tid);
		if (task.pid == task.tid)
			vector__push(&watch->new_processes, (pid_t)task.pid);
	} else if (record->type == PERF_RECORD_COMM && comm_record__decode(&comm, record) &&
		   comm.is_exec) {
		vector__push(&watch->new_threads, (pid_t)comm.pid);
		vector__push(&watch->new_processes, (pid_t)comm.pid);
	}
}

static void write_sample(const struct limit_watch *watch, const struct source_context *context,
			 struct made_sample sample, struct limit_payload head, const char *text)
{
	AUTO_STRBUF payload = { 0 };

	strbuf__add(&payload, &head, sizeof(head));
	strbuf__puts(&payload, text);
	do
		strbuf__add(&payload, "", 1);
	while ((payload.length + sizeof(u32)) % sizeof(u64));
	sample.time = watch->latest_time;
	sample.payload = payload.bytes;
	sample.payload_size = (u32)payload.length;
	source_context__add_sample(context, watch->event, sample);
}

/*
 * Returns NULL unless the thread is being recorded. Once it has gone, its id may be a stranger's.
 */
static const struct recorded_thread *find_alive(const struct source_context *context, pid_t tid)
{
	const struct recorded_thread *thread =
		recorded_by_tid__find(&context->recorded->by_tid, (u32)tid);

	return thread && recorded_thread__is_alive(thread) ? thread : NULL;
}

static void look_at_thread(struct limit_watch *watch, const struct source_context *context,
			   pid_t tid)
{
	static const char label[] = "\nCpus_allowed_list:\t";
	const struct recorded_thread *thread = find_alive(context, tid);
	AUTO_FREE char *status =
		thread ? kernel_file__read("/proc/%u/task/%d/status", thread->pid, tid) : NULL;
	char *list = status ? strstr(status, label) : NULL;

	if (!list)
		return;
	list += strlen(label);

	const char *affinity = interner__string(&watch->texts, strsep(&list, "\n"));
	const char **written = affinity_by_tid__at(&watch->written, (u32)tid);

	if (*written != affinity)
		write_sample(watch, context,
			     (struct made_sample){ .pid = thread->pid, .tid = (u32)tid },
			     (struct limit_payload){ .kind = LIMIT_AFFINITY }, affinity);
	*written = affinity;
}

static u64 add_cgroup(struct limit_watch *watch, const char *folder)
{
	const char *key = interner__string(&watch->texts, folder);
	bool is_new;
	struct watched_cgroup *cgroup = watched_cgroups__claim(&watch->cgroups, key, &is_new);

	if (is_new)
		*cgroup = (struct watched_cgroup){ .throttled_before_ns =
							   cpu_quota__read(folder).throttled_ns };
	return watched_cgroups__index(&watch->cgroups, key) + 1;
}

static u64 cgroup_of(struct limit_watch *watch, pid_t pid)
{
	AUTO_FREE char *membership = kernel_file__read("/proc/%d/cgroup", pid);
	bool is_new;
	u64 *number = cgroup_by_membership__claim(
		&watch->memberships, interner__string(&watch->texts, membership ?: ""), &is_new);

	if (is_new) {
		AUTO_FREE char *folder = cpu_quota__find_tightest(CGROUP_MOUNT, membership ?: "");

		*number = folder ? add_cgroup(watch, folder) : 0;
	}
	return *number;
}

/* Returns false if the process is in the middle of an exec, and needs another look. */
static bool look_at_process(struct limit_watch *watch, const struct source_context *context,
			    pid_t pid)
{
	AUTO_FREE char *status =
		find_alive(context, pid) ? kernel_file__read("/proc/%d/status", pid) : NULL;
	AUTO_STRBUF command = { 0 };

	if (!status)
		return true;
	if (!short_command__read(&command, pid))
		return false;
	write_sample(watch, context, (struct made_sample){ .pid = (u32)pid, .tid = (u32)pid },
		     (struct limit_payload){ LIMIT_PROCESS,
					     (u32)str__number_after(status, "\nPPid:"),
					     .cgroup = cgroup_of(watch, pid) },
		     strbuf__text(&command));
	return true;
}

static void look_at_cgroups(struct limit_watch *watch, const struct source_context *context)
{
	for (size_t i = 0; i < map__count(&watch->cgroups); i++) {
		struct watched_cgroups_entry *cgroup = &watch->cgroups.entries.items[i];
		struct cpu_quota quota = cpu_quota__read(cgroup->key);
		const struct limit_payload now = {
			LIMIT_QUOTA,
			0,
			i + 1,
			.quota_ns = quota.quota_ns,
			.period_ns = quota.period_ns,
			.throttled_ns = quota.throttled_ns -
					MIN(cgroup->value.throttled_before_ns, quota.throttled_ns)
		};

		if (!quota.quota_ns || !memcmp(&now, &cgroup->value.written, sizeof(now)))
			continue;
		write_sample(watch, context,
			     (struct made_sample){ .pid = ID_UNKNOWN, .tid = ID_UNKNOWN }, now, "");
		cgroup->value.written = now;
	}
}

static void look_at_machine(const struct limit_watch *watch, const struct source_context *context)
{
	const struct machine_load load = machine_load__read();

	if (load.cpus && watch->first_load.cpus)
		write_sample(watch, context,
			     (struct made_sample){ .pid = ID_UNKNOWN, .tid = ID_UNKNOWN },
			     (struct limit_payload){
				     LIMIT_MACHINE,
				     .recorder_ns = load.own_ns - watch->first_load.own_ns,
				     .busy_ns = machine_load__busy_ns(&watch->first_load, &load) },
			     "");
}

static void keep_alive(pid_list *ids, const struct source_context *context)
{
	pid_list__keep_distinct(ids);
	for (size_t i = ids->count; i--;) {
		if (!find_alive(context, ids->items[i]))
			ids->items[i] = ids->items[--ids->count];
	}
}

static void look_at_newcomers(struct limit_watch *watch, const struct source_context *context)
{
	pid_list *threads = &watch->new_threads, *processes = &watch->new_processes;

	keep_alive(threads, context);
	keep_alive(processes, context);
	for (size_t i = 0; i < MOST_THREADS_PER_LOOK && threads->count; i++)
		look_at_thread(watch, context, threads->items[--threads->count]);
	for (size_t i = MIN(processes->count, (size_t)MOST_PROCESSES_PER_LOOK); i--;) {
		if (look_at_process(watch, context, processes->items[i]))
			processes->items[i] = processes->items[--processes->count];
	}
}

/* A thread may change its affinity at any time, so each has its turn again. */
static void look_at_some_threads(struct limit_watch *watch, const struct source_context *context)
{
	const struct recorded_by_tid *threads = &context->recorded->by_tid;

	for (size_t i = 0, looks = 0; i < map__count(threads) && looks < MOST_THREADS_PER_LOOK;
	     i++) {
		const struct recorded_by_tid_entry *entry =
			&threads->entries.items[watch->turn++ % map__count(threads)];

		looks += recorded_thread__is_alive(&entry->value);
		look_at_thread(watch, context, (pid_t)entry->key);
	}
}

static u64 look(void *state, const struct source_context *context, bool is_last)
{
	struct limit_watch *watch = state;
	u64 now = clock__read(CLOCK_MONOTONIC);

	if (!watch->latest_time || (now < watch->next_look_ns && !is_last))
		return LOOK_PERIOD_NS;
	watch->next_look_ns = now + LOOK_PERIOD_NS / 2;
	look_at_newcomers(watch, context);
	if (now >= watch->next_round_ns || is_last) {
		watch->next_round_ns = now + ROUND_PERIOD_NS;
		look_at_some_threads(watch, context);
		look_at_cgroups(watch, context);
	}
	if (is_last)
		look_at_machine(watch, context);
	return LOOK_PERIOD_NS;
}

struct record_source limits_source(void)
{
	return (struct record_source){
		xcalloc(1, sizeof(struct limit_watch)), add_events, start, see_record, look,
		.release = limit_watch__delete
	};
}
