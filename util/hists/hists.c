// SPDX-License-Identifier: GPL-2.0-only
#include "hists/hists.h"

#include "session/sample_stack.h"
#include "session/scan.h"

/* A hist_key in whole words: hashing one that was just stored in halves stalls the processor. */
struct packed_key {
	u64 offset, dso_and_event;
};

#define CALL_BIT (1U << 31) /* beside the event */

struct call_count {
	struct hist_count count;
	u64 last_stack; /* so that a recursion counts once */
};

DEFINE_MAP(counts, struct packed_key, struct hist_count);
DEFINE_MAP(call_counts, struct packed_key, struct call_count);

struct collection {
	const struct session *session;
	const struct sample_filter *filter;
	bool with_calls;
	struct counts merged;
	struct stack_ends ends;
};

struct counter {
	struct resolver resolver;
	const struct sample_filter *filter; /* NULL if all pass */
	struct counts counts;

	struct stack_walker *walker; /* NULL unless calls are counted */
	struct call_counts calls;
	u64 stacks;
};

void hists__exit(struct hists *hists)
{
	vector__exit(&hists->entries);
}

static void counter__start(void *context, void *worker)
{
	const struct collection *collection = context;
	struct counter *counter = worker;

	resolver__init(&counter->resolver, collection->session->machine);
	if (collection->filter && !collection->filter->passes_all)
		counter->filter = collection->filter;
	if (collection->with_calls)
		counter->walker = stack_walker__new(&counter->resolver);
}

__attribute__((noinline)) static void count_calls(struct counter *counter, const struct task *task,
						  const struct sample *sample)
{
	struct sample_stack stack =
		stack_walker__walk(counter->walker, task, sample, DEEPEST_SAMPLE_STACK);

	counter->stacks++;
	for (size_t i = 1; i < stack.count; i++) {
		if (i == stack.kernel_count)
			continue;

		struct packed_key key = { stack.frames[i].offset - 1,
					  stack.frames[i].dso_id << 32 | CALL_BIT |
						  sample->stamp.evsel->index };
		struct call_count *call = call_counts__at(&counter->calls, key);

		if (call->last_stack != counter->stacks)
			hist_count__add(&call->count, (struct hist_count){ 1, sample->period });
		call->last_stack = counter->stacks;
	}
}

__attribute__((flatten)) static void counter__visit(void *worker, const struct sample *sample)
{
	struct counter *counter = worker;
	const struct stamp *stamp = &sample->stamp;
	const struct task *task = resolver__task(&counter->resolver, stamp);

	if (counter->filter && !sample_filter__passes(counter->filter, stamp, task))
		return;

	struct location location =
		resolver__locate(&counter->resolver, task, stamp->cpumode, sample->ip, stamp->time);
	struct packed_key key = { location.offset, location.dso_id << 32 | stamp->evsel->index };

	hist_count__add(counts__at(&counter->counts, key),
			(struct hist_count){ 1, sample->period });
	if (counter->walker)
		count_calls(counter, task, sample);
}

static void counter__finish(void *context, void *worker)
{
	struct collection *collection = context;
	struct counter *counter = worker;

	map__for_each(entry, &counter->counts)
		hist_count__add(counts__at(&collection->merged, entry->key), entry->value);
	map__for_each(entry, &counter->calls)
		hist_count__add(counts__at(&collection->merged, entry->key), entry->value.count);
	counts__exit(&counter->counts);
	call_counts__exit(&counter->calls);
	if (counter->walker)
		stack_ends__add(&collection->ends, stack_walker__ends(counter->walker));
	stack_walker__delete(counter->walker);
}

static struct hist_key unpack(struct packed_key key)
{
	return (struct hist_key){
		.offset = key.offset,
		.dso_id = (u32)(key.dso_and_event >> 32),
		.event = (u32)key.dso_and_event & ~CALL_BIT,
		.is_call = key.dso_and_event & CALL_BIT,
	};
}

static int compare_entries(const void *left, const void *right)
{
	const struct hist_key *a = &((const struct hist_entry *)left)->key;
	const struct hist_key *b = &((const struct hist_entry *)right)->key;

	return ORDER_BY(COMPARE(a->dso_id, b->dso_id), COMPARE(a->offset, b->offset),
			COMPARE(a->event, b->event), COMPARE(a->is_call, b->is_call));
}

struct error *hists__collect(struct hists *hists, struct session *session,
			     const struct sample_filter *filter, bool with_calls)
{
	struct collection collection = { .session = session,
					 .filter = filter,
					 .with_calls = with_calls };
	struct scan_workers workers = { &collection, sizeof(struct counter), counter__start,
					counter__finish };
	struct error *error = session__scan(session, &workers, counter__visit);

	map__for_each(entry, &collection.merged)
		vector__push(&hists->entries,
			     (struct hist_entry){ unpack(entry->key), entry->value });
	counts__exit(&collection.merged);
	session__tell_of_stacks(session, &collection.ends);
	vector__sort(&hists->entries, compare_entries);
	return error;
}
