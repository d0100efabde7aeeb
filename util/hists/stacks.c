// SPDX-License-Identifier: GPL-2.0-only
#include "hists/stacks.h"

#include "stack/walker.h"

struct stack_collection {
	struct hists *merged;
	struct analysis_input *input;
	struct stack_request request;
};

/* A worker's key has the instruction itself, so that it needs no lookup in the shared table. */
struct sample_key {
	const struct stack *stack;
	u64 offset;
	u64 dso_and_event; /* 32 bits each, with KERNEL_BIT among the event's */
	u64 task_and_class;
};

#define KERNEL_BIT (1U << 31)

DEFINE_MAP(sample_counts, struct sample_key, struct hist_count);

enum {
	RECENT_KEYS = 4096
};

struct stack_counter {
	const struct sample_filter *filter;
	struct stack_request request;
	struct stack_walker *walker;
	void *classifier;
	struct sample_counts counts;

	/* Most samples fall on a few keys, which are counted here without a search. */
	struct sample_counts_entry recent[RECENT_KEYS];
};

static void stack_counter__start(void *context, void *worker, struct scan_thread *thread)
{
	const struct stack_collection *collection = context;
	struct stack_counter *counter = worker;

	counter->filter = &collection->input->filter;
	counter->request = collection->request;
	if (counter->request.classifier.start)
		counter->classifier = counter->request.classifier.start(
			counter->request.classifier.context, thread);
	counter->walker = stack_walker__new(&thread->resolver, &collection->input->stacks);
}

static void evict(struct stack_counter *counter, const struct sample_counts_entry *recent)
{
	if (recent->value.samples)
		hist_count__add(sample_counts__at(&counter->counts, recent->key), recent->value);
}

static void count(struct stack_counter *counter, struct sample_key key, struct hist_count amount)
{
	u64 hash = hash__mix((uintptr_t)key.stack + key.dso_and_event + (key.task_and_class >> 8),
			     key.offset);
	struct sample_counts_entry *recent = &counter->recent[hash % RECENT_KEYS];

	if (unlikely(recent->key.stack != key.stack || recent->key.offset != key.offset ||
		     recent->key.dso_and_event != key.dso_and_event ||
		     recent->key.task_and_class != key.task_and_class)) {
		evict(counter, recent);
		*recent = (struct sample_counts_entry){ .key = key };
	}
	hist_count__add(&recent->value, amount);
}

static const struct stack *stack_of(struct stack_counter *counter, const struct task *task,
				    const struct sample *sample)
{
	if (!counter->request.most_frames || !evsel__has_stacks(sample->stamp.evsel))
		return NULL;
	return stack_walker__keep(counter->walker,
				  stack_walker__walk(counter->walker, task, sample, STACK_WHOLE,
						     counter->request.most_frames));
}

__attribute__((flatten)) static void stack_counter__visit(void *worker, const struct sample *sample,
							  struct scan_thread *thread)
{
	struct stack_counter *counter = worker;
	const struct sample_filter *filter = counter->filter;
	const struct stamp *stamp = &sample->stamp;

	if (!filter->passes_all && !(sample_filter__passes_time(filter, stamp->time) &&
				     sample_filter__passes_cpu(filter, stamp->cpu)))
		return;

	const struct task *task = resolver__task(&thread->resolver, stamp);
	struct location ip =
		resolver__locate(&thread->resolver, task, stamp->cpumode, sample->ip, stamp->time);
	struct sample_key key = {
		.stack = stack_of(counter, task, sample),
		.offset = ip.offset,
		.dso_and_event = ip.dso_id << 32 | stamp->evsel->index |
				 (stamp->cpumode == PERF_RECORD_MISC_KERNEL ? KERNEL_BIT : 0),
		.task_and_class = (u64)task->id << 32 |
				  (counter->classifier ? counter->request.classifier.classify(
								 counter->classifier, sample)
						       : 0),
	};

	count(counter, key, (struct hist_count){ thread->samples, sample->period });
}

static struct hist_key unpack(const struct sample_key *key, struct stack_table *table)
{
	const struct frame *ip = stack_table__add_instruction(
		table, (struct location){ key->offset, key->dso_and_event >> 32 },
		key->dso_and_event & KERNEL_BIT);

	return (struct hist_key){
		.stack = key->stack,
		.subject = key->task_and_class << 32 | ip->id,
		.task = (u32)(key->task_and_class >> 32),
		.tag = (u32)key->dso_and_event & ~KERNEL_BIT,
	};
}

static void stack_counter__finish(void *context, void *worker)
{
	struct stack_collection *collection = context;
	struct stack_counter *counter = worker;

	stack_walker__delete(counter->walker);
	if (counter->classifier)
		counter->request.classifier.finish(counter->classifier);
	for (size_t i = 0; i < RECENT_KEYS; i++)
		evict(counter, &counter->recent[i]);
	map__for_each(entry, &counter->counts)
		hists__add(collection->merged, unpack(&entry->key, &collection->input->stacks),
			   entry->value);
	sample_counts__exit(&counter->counts);
}

static struct error *warn_of_cut_stacks(void *context)
{
	struct analysis_input *input = ((struct stack_collection *)context)->input;

	stack_table__warn_of_cut_stacks(&input->stacks, input->session->notes);
	return NULL;
}

void hists__subscribe_to_samples(struct hists *hists, struct analysis_input *input,
				 struct stack_request request, struct scan *scan)
{
	struct stack_collection *collection = xmalloc(sizeof(*collection));

	*collection = (struct stack_collection){ hists, input, request };
	scan__add(scan, &(struct scan_consumer){
				.context = collection,
				.worker_size = sizeof(struct stack_counter),
				.takes_sums = !request.most_frames && !request.classifier.start &&
					      input->filter.passes_all,
				.start_worker = stack_counter__start,
				.visit_sample = stack_counter__visit,
				.finish_worker = stack_counter__finish,
				.end = warn_of_cut_stacks,
				.release = free,
			});
}
