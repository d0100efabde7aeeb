// SPDX-License-Identifier: GPL-2.0-only
#include "session/cgroups.h"

#include "session/scan.h"

/* Without a path, it says that the task was in that cgroup. */
struct cgroup_item {
	u64 id;
	u32 task;
	char path[];
};

static bool has_cgroups(void *context UNUSED, const struct evsel *evsel)
{
	return evsel__samples(evsel, PERF_SAMPLE_CGROUP);
}

static void queue(struct scan_thread *thread, u64 time, u64 id, u32 task, const char *path)
{
	size_t size = strlen(path) + 1;
	struct cgroup_item *item = scan_thread__queue(thread, time, sizeof(*item) + size);

	*item = (struct cgroup_item){ id, task };
	memcpy(item->path, path, size);
}

static void visit_sample(void *worker UNUSED, const struct sample *sample,
			 struct scan_thread *thread)
{
	queue(thread, sample->stamp.time, sample->cgroup,
	      resolver__task(&thread->resolver, &sample->stamp)->id, "");
}

static void visit_record(void *worker UNUSED, const struct record *record,
			 const struct stamp *stamp, struct scan_thread *thread)
{
	struct cgroup_record cgroup;

	if (cgroup_record__decode(&cgroup, record) && *cgroup.path)
		queue(thread, stamp->time, cgroup.id, 0, cgroup.path);
}

static struct error *consume(void *context, u64 time UNUSED, const void *bytes, size_t size UNUSED)
{
	struct task_cgroups *cgroups = context;
	const struct cgroup_item *item = bytes;

	if (*item->path)
		*cgroup_paths__at(&cgroups->paths, item->id) =
			interner__string(&cgroups->texts, item->path);
	else
		cgroups->by_task[item->task] = item->id;
	return NULL;
}

struct error *task_cgroups__read(struct task_cgroups *cgroups, struct session *session)
{
	bool are_recorded = false;

	vector__for_each(evsel, &session->data->evlist.evsels)
		are_recorded |= has_cgroups(NULL, *evsel);
	if (!are_recorded)
		return error__new("%s: has no cgroups; record with --all-cgroups",
				  session->data->path);
	cgroups->by_task = xcalloc(machine__task_count(session->machine), sizeof(u64));
	return session__scan(session, &(struct scan_consumer){
					      .context = cgroups,
					      .wants_event = has_cgroups,
					      .record_types = RECORD_TYPE_BIT(PERF_RECORD_CGROUP),
					      .visit_sample = visit_sample,
					      .visit_record = visit_record,
					      .consume = consume,
				      });
}

void task_cgroups__exit(struct task_cgroups *cgroups)
{
	cgroup_paths__exit(&cgroups->paths);
	free(cgroups->by_task);
	interner__exit(&cgroups->texts);
}

const char *task_cgroups__path(const struct task_cgroups *cgroups, u64 id)
{
	const char **path = cgroup_paths__find(&cgroups->paths, id);

	return path ? *path : "unknown";
}
