// SPDX-License-Identifier: GPL-2.0-only
#include "hists/hists.h"

#include "session/scan.h"

/* A hist_key in whole words: hashing one that was just stored in halves stalls the processor. */
struct packed_key {
	u64 offset, dso_and_event, task_and_cpu;
};

DEFINE_MAP(counts, struct packed_key, struct hist_count);

struct collection {
	const struct machine *machine;
	unsigned int details;
	struct counts merged;
};

struct counter {
	struct resolver resolver;
	unsigned int details;
	struct counts counts;
};

void hists__exit(struct hists *hists)
{
	vector__exit(&hists->entries);
}

static void counter__start(void *context, void *worker)
{
	const struct collection *collection = context;
	struct counter *counter = worker;

	resolver__init(&counter->resolver, collection->machine);
	counter->details = collection->details;
}

__attribute__((flatten)) static void counter__visit(void *worker, const struct sample *sample)
{
	struct counter *counter = worker;
	const struct stamp *stamp = &sample->stamp;
	const struct task *task = resolver__task(&counter->resolver, stamp);
	struct location location =
		resolver__locate(&counter->resolver, task, stamp->cpumode, sample->ip, stamp->time);
	u64 task_id = counter->details & HISTS_BY_TASK ? task->id : 0;
	u32 cpu = counter->details & HISTS_BY_CPU ? stamp->cpu : 0;
	struct packed_key key = { location.offset, location.dso_id << 32 | stamp->evsel->index,
				  task_id << 32 | cpu };

	hist_count__add(counts__at(&counter->counts, key),
			(struct hist_count){ 1, sample->period });
}

static void counter__finish(void *context, void *worker)
{
	struct collection *collection = context;
	struct counter *counter = worker;

	map__for_each(entry, &counter->counts)
		hist_count__add(counts__at(&collection->merged, entry->key), entry->value);
	counts__exit(&counter->counts);
}

static struct hist_key unpack(struct packed_key key)
{
	return (struct hist_key){
		.offset = key.offset,
		.dso_id = (u32)(key.dso_and_event >> 32),
		.event = (u32)key.dso_and_event,
		.task = (u32)(key.task_and_cpu >> 32),
		.cpu = (u32)key.task_and_cpu,
	};
}

static int compare_entries(const void *left, const void *right)
{
	const struct hist_key *a = &((const struct hist_entry *)left)->key;
	const struct hist_key *b = &((const struct hist_entry *)right)->key;

	return COMPARE(a->dso_id, b->dso_id) ?: COMPARE(a->offset, b->offset) ?:
	       COMPARE(a->event, b->event) ?: COMPARE(a->task, b->task) ?: COMPARE(a->cpu, b->cpu);
}

struct error *hists__collect(struct hists *hists, struct session *session, unsigned int details)
{
	struct collection collection = { .machine = session->machine, .details = details };
	struct scan_workers workers = { &collection, sizeof(struct counter), counter__start,
					counter__finish };
	struct error *error = session__scan(session, &workers, counter__visit);

	map__for_each(entry, &collection.merged)
		vector__push(&hists->entries,
			     (struct hist_entry){ unpack(entry->key), entry->value });
	counts__exit(&collection.merged);
	vector__sort(&hists->entries, compare_entries);
	return error;
}
