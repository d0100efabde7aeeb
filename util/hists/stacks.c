// SPDX-License-Identifier: GPL-2.0-only
#include "hists/stacks.h"

#include "session/sample_stack.h"
#include "session/scan.h"

struct collection {
	const struct session *session;
	const struct stack_request *request;
	struct stack_hists *merged;
	struct stack_ends ends;
};

enum {
	HOT_SPOTS = 8192
};

/* Samples without a stack mostly fall on a few instructions, and are counted there in one step. */
struct hot_spot {
	struct frame_place ip;
	u64 task_event_and_cpu; /* 32, 16 and 16 bits, in one word so that it compares at once */
	u32 samples;		/* 0: it is free */
	u32 period;
};

struct stack_counter {
	struct resolver resolver;
	struct stack_walker *walker;
	const struct stack_request *request;
	struct stack_hists hists;
	u32 ids[1 + DEEPEST_SAMPLE_STACK];
	struct hot_spot hot_spots[HOT_SPOTS];
};

void stack_hists__exit(struct stack_hists *hists)
{
	frame_places__exit(&hists->frames);
	interner__exit(&hists->stacks);
	stack_counts__exit(&hists->counts);
}

static void stack_counter__start(void *context, void *worker)
{
	const struct collection *collection = context;
	struct stack_counter *counter = worker;

	resolver__init(&counter->resolver, collection->session->machine);
	counter->walker = stack_walker__new(&counter->resolver);
	counter->request = collection->request;
}

static struct frame_place place_of(struct location location, unsigned int traits)
{
	return (struct frame_place){ location.offset, location.dso_id << 32 | traits };
}

static u32 frame_id(struct stack_counter *counter, struct location location, unsigned int traits)
{
	return frame_places__index(&counter->hists.frames, place_of(location, traits));
}

/* Puts the ids of the sample's frames after that of its ip, and returns their number. */
static size_t walk(struct stack_counter *counter, const struct task *task,
		   const struct sample *sample)
{
	size_t most = MIN(counter->request->most_frames, (size_t)DEEPEST_SAMPLE_STACK);

	if (!most || !evsel__has_stacks(sample->stamp.evsel))
		return 0;

	struct sample_stack stack = stack_walker__walk(counter->walker, task, sample, most);

	/* An interrupt leaves addresses on the kernel's stack that no call precedes. */
	for (size_t i = 0; i < stack.count; i++)
		counter->ids[1 + i] =
			frame_id(counter, stack.frames[i],
				 (i < stack.kernel_count ? FRAME_IN_KERNEL : 0) |
					 (i > stack.kernel_count ? FRAME_RETURNS : 0));
	return stack.count;
}

static u32 stack_id(struct stack_counter *counter, u32 ip, size_t depth)
{
	struct interner *stacks = &counter->hists.stacks;
	u32 *alone = &counter->hists.frames.entries.items[ip].value;

	counter->ids[0] = ip;
	if (depth)
		return interner__add(stacks, counter->ids, (1 + depth) * sizeof(u32))->id;
	if (!*alone)
		*alone = interner__add(stacks, &ip, sizeof(ip))->id + 1;
	return *alone - 1;
}

/* The ids of @depth frames have been put after that of the ip. */
static void add(struct stack_counter *counter, struct frame_place ip, size_t depth, u32 event,
		u64 task_and_cpu, struct hist_count count)
{
	u64 stack = stack_id(counter, frame_places__index(&counter->hists.frames, ip), depth);
	struct stack_key key = { stack << 32 | event, task_and_cpu };

	hist_count__add(stack_counts__at(&counter->hists.counts, key), count);
}

static void vacate(struct stack_counter *counter, struct hot_spot *spot)
{
	if (spot->samples)
		add(counter, spot->ip, 0, (u16)(spot->task_event_and_cpu >> 16),
		    spot->task_event_and_cpu & ~0xffff0000ULL,
		    (struct hist_count){ spot->samples, spot->period });
	spot->samples = 0;
}

static void add_at_hot_spot(struct stack_counter *counter, struct hot_spot sample)
{
	u64 hash = hash__mix(sample.ip.dso_and_traits + (sample.task_event_and_cpu << 8),
			     sample.ip.offset);
	struct hot_spot *spot = &counter->hot_spots[hash % HOT_SPOTS];

	if (likely(spot->samples && spot->ip.offset == sample.ip.offset &&
		   spot->ip.dso_and_traits == sample.ip.dso_and_traits &&
		   spot->task_event_and_cpu == sample.task_event_and_cpu &&
		   spot->samples < UINT32_MAX && sample.period <= UINT32_MAX - spot->period)) {
		spot->samples++;
		spot->period += sample.period;
		return;
	}
	vacate(counter, spot);
	*spot = sample;
}

__attribute__((flatten)) static void stack_counter__visit(void *worker, const struct sample *sample)
{
	struct stack_counter *counter = worker;
	const struct sample_filter *filter = counter->request->filter;
	const struct stamp *stamp = &sample->stamp;
	const struct task *task = resolver__task(&counter->resolver, stamp);

	if (!filter->passes_all && !sample_filter__passes(filter, stamp, task))
		return;

	struct frame_place ip = place_of(
		resolver__locate(&counter->resolver, task, stamp->cpumode, sample->ip, stamp->time),
		stamp->cpumode == PERF_RECORD_MISC_KERNEL ? FRAME_IN_KERNEL : 0);
	size_t depth = walk(counter, task, sample);
	u32 event = stamp->evsel->index, cpu = counter->request->by_cpu ? stamp->cpu : 0;

	if (!depth && sample->period <= UINT32_MAX && (event | cpu) <= UINT16_MAX)
		add_at_hot_spot(counter,
				(struct hot_spot){ ip, (u64)task->id << 32 | event << 16 | cpu, 1,
						   (u32)sample->period });
	else
		add(counter, ip, depth, event, (u64)task->id << 32 | cpu,
		    (struct hist_count){ 1, sample->period });
}

static void merge(struct stack_hists *merged, struct stack_counter *counter)
{
	AUTO_FREE u32 *frames = xcalloc(map__count(&counter->hists.frames) + 1, sizeof(*frames));
	size_t count = 0;

	map__for_each(frame, &counter->hists.frames)
		frames[count++] = frame_places__index(&merged->frames, frame->key);
	map__for_each(entry, &counter->hists.counts) {
		struct stack_key key = entry->key;
		const struct interned *stack = stack_hists__stack(&counter->hists, key);
		const u32 *ids = (const void *)stack->bytes;

		for (size_t i = 0; i < stack->size / sizeof(u32); i++)
			counter->ids[i] = frames[ids[i]];

		u64 id = interner__add(&merged->stacks, counter->ids, stack->size)->id;

		key.stack_and_event = id << 32 | stack_key__event(key);
		hist_count__add(stack_counts__at(&merged->counts, key), entry->value);
	}
}

static void stack_counter__finish(void *context, void *worker)
{
	struct collection *collection = context;
	struct stack_counter *counter = worker;

	stack_ends__add(&collection->ends, stack_walker__ends(counter->walker));
	for (size_t i = 0; i < HOT_SPOTS; i++)
		vacate(counter, &counter->hot_spots[i]);
	if (map__count(&collection->merged->frames)) {
		merge(collection->merged, counter);
		stack_hists__exit(&counter->hists);
	} else {
		*collection->merged = counter->hists;
	}
	stack_walker__delete(counter->walker);
}

struct error *stack_hists__collect(struct stack_hists *hists, struct session *session,
				   const struct stack_request *request)
{
	struct collection collection = { session, request, .merged = hists };
	struct scan_workers workers = { &collection, sizeof(struct stack_counter),
					stack_counter__start, stack_counter__finish };

	TRY(session__scan(session, &workers, stack_counter__visit));
	session__tell_of_stacks(session, &collection.ends);
	return NULL;
}
