// SPDX-License-Identifier: GPL-2.0-only
#include "session/sampled_dsos.h"

#include <sys/mman.h>

#include "session/resolver.h"
#include "session/scan.h"

struct search {
	const struct machine *machine;
	struct dso_use *uses;
	bool *has_snapshot; /* by task */
};

struct finder {
	struct resolver resolver;
	struct search found;
};

static struct search search__new(const struct machine *machine, struct dso_use *uses)
{
	return (struct search){ machine, uses,
				xcalloc(machine__task_count(machine), sizeof(bool)) };
}

static void search__note(struct search *search, const struct mapping *mapping, u32 pid)
{
	if (!mapping)
		return;

	struct dso_use *use = &search->uses[mapping->dso_id];

	if (!use->mapping || mapping->start < use->mapping->start)
		*use = (struct dso_use){ mapping, pid };
}

/* A space that was forked has its parent's code too. */
static void search__note_all_code(struct search *search, const struct task *task)
{
	u64 until = UINT64_MAX;

	for (const struct address_space *space = task->space; space; space = space->parent) {
		vector__for_each(mapping, &space->mappings)
			if (mapping->protection & PROT_EXEC && mapping->time <= until)
				search__note(search, mapping, task->pid);
		if (space->from_exec)
			break;
		until = space->born;
	}
}

static void finder__start(void *context, void *worker)
{
	const struct machine *machine = ((const struct search *)context)->machine;
	struct finder *finder = worker;

	resolver__init(&finder->resolver, machine);
	finder->found =
		search__new(machine, xcalloc(machine__dso_count(machine), sizeof(struct dso_use)));
}

static void finder__visit(void *worker, const struct sample *sample)
{
	struct finder *finder = worker;
	struct resolver *resolver = &finder->resolver;
	const struct task *task = resolver__task(resolver, &sample->stamp);
	const struct address_space *space = sample->stamp.cpumode == PERF_RECORD_MISC_KERNEL
						    ? resolver->kernel_space
						    : task->space;
	u64 time = sample->stamp.time;

	search__note(&finder->found, resolver__mapping(resolver, space, sample->ip, time),
		     task->pid);
	for (size_t i = 0; i < sample->callchain.count; i++) {
		u64 word = sample->callchain.words[i];

		if (word >= PERF_CONTEXT_MAX)
			space = word == PERF_CONTEXT_KERNEL ? resolver->kernel_space : task->space;
		else
			search__note(&finder->found, resolver__mapping(resolver, space, word, time),
				     task->pid);
	}
	if (evsel__samples(sample->stamp.evsel, PERF_SAMPLE_STACK_USER))
		finder->found.has_snapshot[task->id] = true;
}

static void finder__finish(void *context, void *worker)
{
	struct search *search = context, *found = &((struct finder *)worker)->found;

	for (size_t id = 0; id < machine__dso_count(search->machine); id++)
		search__note(search, found->uses[id].mapping, found->uses[id].pid);
	for (size_t id = 0; id < machine__task_count(search->machine); id++)
		search->has_snapshot[id] |= found->has_snapshot[id];
	free(found->uses);
	free(found->has_snapshot);
}

struct error *session__find_sampled_dsos(struct session *session, struct dso_use *uses)
{
	struct search search = search__new(session->machine, uses);
	struct scan_workers workers = { &search, sizeof(struct finder), finder__start,
					finder__finish };
	struct error *error = session__scan(session, &workers, finder__visit);

	for (u32 id = 0; id < machine__task_count(session->machine); id++)
		if (search.has_snapshot[id])
			search__note_all_code(&search, machine__task(session->machine, id));
	free(search.has_snapshot);
	return error;
}
