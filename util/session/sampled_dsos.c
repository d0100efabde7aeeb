// SPDX-License-Identifier: GPL-2.0-only
#include "session/sampled_dsos.h"

#include <sys/mman.h>

#include "session/resolver.h"
#include "session/scan.h"

struct dso_search {
	const struct machine *machine;
	struct dso_use *uses;
	bool *has_snapshot; /* by task */
};

static struct dso_search dso_search__new(const struct machine *machine, struct dso_use *uses)
{
	return (struct dso_search){ machine, uses,
				    xcalloc(machine__task_count(machine), sizeof(bool)) };
}

static void dso_search__note(struct dso_search *search, const struct mapping *mapping, u32 pid)
{
	if (!mapping)
		return;

	struct dso_use *use = &search->uses[mapping->dso_id];

	if (!use->mapping || mapping->start < use->mapping->start)
		*use = (struct dso_use){ mapping, pid };
}

/* A space that was forked has its parent's code too. */
static void dso_search__note_all_code(struct dso_search *search, const struct task *task)
{
	u64 until = UINT64_MAX;

	for (const struct address_space *space = task->space; space; space = space->parent) {
		vector__for_each(mapping, &space->mappings)
			if (mapping->protection & PROT_EXEC && mapping->time <= until)
				dso_search__note(search, mapping, task->pid);
		if (space->from_exec)
			break;
		until = space->born;
	}
}

static void start_worker(void *context, void *worker, struct scan_thread *thread UNUSED)
{
	const struct machine *machine = ((const struct dso_search *)context)->machine;

	*(struct dso_search *)worker = dso_search__new(
		machine, xcalloc(machine__dso_count(machine), sizeof(struct dso_use)));
}

static void visit_sample(void *worker, const struct sample *sample, struct scan_thread *thread)
{
	struct dso_search *found = worker;
	struct resolver *resolver = &thread->resolver;
	const struct task *task = resolver__task(resolver, &sample->stamp);
	const struct address_space *space = sample->stamp.cpumode == PERF_RECORD_MISC_KERNEL
						    ? resolver->kernel_space
						    : task->space;
	u64 time = sample->stamp.time;

	dso_search__note(found, resolver__mapping(resolver, space, sample->ip, time), task->pid);
	for (size_t i = 0; i < sample->callchain.count; i++) {
		u64 word = sample->callchain.words[i];

		if (word >= PERF_CONTEXT_MAX)
			space = word == PERF_CONTEXT_KERNEL ? resolver->kernel_space : task->space;
		else
			dso_search__note(found, resolver__mapping(resolver, space, word, time),
					 task->pid);
	}
	if (evsel__samples(sample->stamp.evsel, PERF_SAMPLE_STACK_USER))
		found->has_snapshot[task->id] = true;
}

static void finish_worker(void *context, void *worker)
{
	struct dso_search *search = context, *found = worker;

	for (size_t id = 0; id < machine__dso_count(search->machine); id++)
		dso_search__note(search, found->uses[id].mapping, found->uses[id].pid);
	for (size_t id = 0; id < machine__task_count(search->machine); id++)
		search->has_snapshot[id] |= found->has_snapshot[id];
	free(found->uses);
	free(found->has_snapshot);
}

struct error *session__find_sampled_dsos(struct session *session, struct dso_use *uses)
{
	struct dso_search search = dso_search__new(session->machine, uses);
	struct error *error = session__scan(session, &(struct scan_consumer){
							     .context = &search,
							     .worker_size = sizeof(search),
							     .start_worker = start_worker,
							     .visit_sample = visit_sample,
							     .finish_worker = finish_worker,
						     });

	for (u32 id = 0; id < machine__task_count(session->machine); id++)
		if (search.has_snapshot[id])
			dso_search__note_all_code(&search, machine__task(session->machine, id));
	free(search.has_snapshot);
	return error;
}
