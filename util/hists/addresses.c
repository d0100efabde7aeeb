// SPDX-License-Identifier: GPL-2.0-only
#include "hists/addresses.h"

#include <assert.h>

#include "stack/walker.h"

/* An address_key in whole words. Hashing one that was just stored in halves stalls the CPU. */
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

struct address_collection {
	struct address_hists *hists;
	struct analysis_input *input;
	bool with_calls;
	struct counts merged;
};

struct address_counter {
	const struct sample_filter *filter;
	struct counts counts;

	struct stack_walker *walker; /* NULL unless calls are counted */
	struct call_counts calls;
	u64 stacks;
};

void address_hists__exit(struct address_hists *hists)
{
	vector__exit(&hists->entries);
}

static void counter__start(void *context, void *worker, struct scan_thread *thread)
{
	const struct address_collection *collection = context;
	struct address_counter *counter = worker;

	counter->filter = &collection->input->filter;
	if (collection->with_calls)
		counter->walker = stack_walker__new(&thread->resolver, &collection->input->stacks);
}

__attribute__((noinline)) static void
count_calls(struct address_counter *counter, const struct task *task, const struct sample *sample)
{
	struct walked_stack stack =
		stack_walker__walk(counter->walker, task, sample, STACK_WHOLE, DEEPEST_STACK);

	counter->stacks++;
	for (size_t i = 1; i < stack.depth; i++) {
		if (i == stack.kernel_depth)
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

__attribute__((flatten)) static void counter__visit(void *worker, const struct sample *sample,
						    struct scan_thread *thread)
{
	struct address_counter *counter = worker;
	const struct stamp *stamp = &sample->stamp;
	const struct task *task = resolver__task(&thread->resolver, stamp);

	if (!sample_filter__passes(counter->filter, stamp, task))
		return;

	struct location location =
		resolver__locate(&thread->resolver, task, stamp->cpumode, sample->ip, stamp->time);
	struct packed_key key = { location.offset, location.dso_id << 32 | stamp->evsel->index };

	hist_count__add(counts__at(&counter->counts, key),
			(struct hist_count){ thread->samples, sample->period });
	if (counter->walker)
		count_calls(counter, task, sample);
}

static void counter__finish(void *context, void *worker)
{
	struct address_collection *collection = context;
	struct address_counter *counter = worker;

	map__for_each(entry, &counter->counts)
		hist_count__add(counts__at(&collection->merged, entry->key), entry->value);
	map__for_each(entry, &counter->calls)
		hist_count__add(counts__at(&collection->merged, entry->key), entry->value.count);
	counts__exit(&counter->counts);
	call_counts__exit(&counter->calls);
	stack_walker__delete(counter->walker);
}

static struct address_key unpack(struct packed_key key)
{
	return (struct address_key){
		.offset = key.offset,
		.dso_id = (u32)(key.dso_and_event >> 32),
		.event = (u32)key.dso_and_event & ~CALL_BIT,
		.is_call = key.dso_and_event & CALL_BIT,
	};
}

static int compare_entries(const void *left, const void *right)
{
	const struct address_key *a = &((const struct address_entry *)left)->key;
	const struct address_key *b = &((const struct address_entry *)right)->key;

	return ORDER_BY(COMPARE(a->dso_id, b->dso_id), COMPARE(a->offset, b->offset),
			COMPARE(a->event, b->event), COMPARE(a->is_call, b->is_call));
}

static struct error *sort_entries(void *context)
{
	struct address_collection *collection = context;
	struct analysis_input *input = collection->input;

	map__for_each(entry, &collection->merged)
		vector__push(&collection->hists->entries,
			     (struct address_entry){ unpack(entry->key), entry->value });
	vector__sort(&collection->hists->entries, compare_entries);
	stack_table__warn_of_cut_stacks(&input->stacks, input->session->notes);
	return NULL;
}

static void collection__delete(void *context)
{
	struct address_collection *collection = context;

	counts__exit(&collection->merged);
	free(collection);
}

void address_hists__subscribe(struct address_hists *hists, struct analysis_input *input,
			      bool with_calls, struct scan *scan)
{
	assert(!hists->entries.count);

	struct address_collection *collection = xmalloc(sizeof(*collection));

	with_calls &= evlist__has_stacks(&input->session->data->evlist);
	*collection = (struct address_collection){ hists, input, .with_calls = with_calls };
	scan__add(scan, &(struct scan_consumer){
				.context = collection,
				.worker_size = sizeof(struct address_counter),
				.takes_sums = !collection->with_calls && input->filter.passes_all,
				.start_worker = counter__start,
				.visit_sample = counter__visit,
				.finish_worker = counter__finish,
				.end = sort_entries,
				.release = collection__delete,
			});
}

struct error *address_hists__collect(struct address_hists *hists, struct analysis_input *input,
				     bool with_calls)
{
	AUTO_SCAN scan = { .session = input->session };

	address_hists__subscribe(hists, input, with_calls, &scan);
	return scan__run(&scan);
}
