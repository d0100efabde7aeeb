// SPDX-License-Identifier: GPL-2.0-only
#include "session/sample_stack.h"

#include "session/unwinder.h"

enum {
	MOST_UNWOUND_FRAMES = 127 /* as many as the kernel puts in a call chain */
};

struct stack_walker {
	struct resolver *resolver;
	struct unwinder *unwinder;
	struct location frames[DEEPEST_SAMPLE_STACK];
};

struct walk {
	struct stack_walker *walker;
	const struct task *task;
	const struct sample *sample;
	size_t count, kernel_count, most;
};

struct stack_walker *stack_walker__new(struct resolver *resolver)
{
	struct stack_walker *walker = xmalloc(sizeof(*walker));

	walker->resolver = resolver;
	walker->unwinder = unwinder__new(resolver);
	return walker;
}

void stack_walker__delete(struct stack_walker *walker)
{
	if (!walker)
		return;
	unwinder__delete(walker->unwinder);
	free(walker);
}

static bool is_context(u64 word)
{
	return word >= (u64)PERF_CONTEXT_MAX;
}

static struct mapping_span span_around(const struct walk *walk, u64 context, u64 address)
{
	struct resolver *resolver = walk->walker->resolver;
	u64 time = walk->sample->stamp.time;

	if (context == (u64)PERF_CONTEXT_USER)
		return *resolver__span(resolver, walk->task->space, address, time);
	if (context == (u64)PERF_CONTEXT_KERNEL)
		return *resolver__span(resolver, resolver->kernel_space, address, time);
	/* Nothing is known of a hypervisor or a guest. */
	return (struct mapping_span){ .last_address = UINT64_MAX };
}

/* Adds the first word's frame, and those after it in the same mapping. Returns their number. */
static size_t add_run(struct walk *walk, u64 context, const unaligned_u64 *words, size_t count)
{
	const struct mapping_span span = span_around(walk, context, words[0]);
	u64 width = MIN(span.last_address, (u64)PERF_CONTEXT_MAX - 1) - span.first_address;
	u64 shift = span.mapping ? span.mapping->offset - span.mapping->start : 0;
	u64 dso_id = span.mapping ? span.mapping->dso_id : DSO_ID_UNKNOWN;
	struct location *frames = walk->walker->frames + walk->count;
	size_t most = MIN(count, walk->most - walk->count), taken = 0;

	do
		frames[taken] = (struct location){ words[taken] + shift, dso_id };
	while (++taken < most && words[taken] - span.first_address <= width);

	if (context != (u64)PERF_CONTEXT_USER && walk->kernel_count == walk->count)
		walk->kernel_count += taken;
	walk->count += taken;
	return taken;
}

/* With @kernel_only, it stops where user space starts. */
static void add_chain(struct walk *walk, struct sample_words chain, u64 context, bool kernel_only)
{
	for (size_t i = 0; i < chain.count && walk->count < walk->most;) {
		if (is_context(chain.words[i]))
			context = chain.words[i++];
		else if (kernel_only && context == (u64)PERF_CONTEXT_USER)
			return;
		else
			i += add_run(walk, context, chain.words + i, chain.count - i);
	}
}

static void add_unwound(struct walk *walk)
{
	struct stack_walker *walker = walk->walker;

	walk->count += unwinder__user_stack(
		walker->unwinder, walk->task, walk->sample, walker->frames + walk->count,
		MIN(walk->most - walk->count, (size_t)MOST_UNWOUND_FRAMES));
}

static u64 first_context(const struct sample *sample)
{
	switch (sample->stamp.cpumode) {
	case PERF_RECORD_MISC_KERNEL:
		return PERF_CONTEXT_KERNEL;
	case PERF_RECORD_MISC_USER:
		return PERF_CONTEXT_USER;
	default:
		return PERF_CONTEXT_HV;
	}
}

static bool has_snapshot(const struct sample *sample)
{
	return evsel__samples(sample->stamp.evsel, PERF_SAMPLE_STACK_USER) &&
	       evsel__samples(sample->stamp.evsel, PERF_SAMPLE_REGS_USER) &&
	       sample->user_registers.mask && cursor__left(&sample->user_stack);
}

struct sample_stack stack_walker__walk(struct stack_walker *walker, const struct task *task,
				       const struct sample *sample, size_t most)
{
	struct walk walk = { walker, task, sample,
			     .most = MIN(most, (size_t)DEEPEST_SAMPLE_STACK) };
	u64 context = first_context(sample);
	bool unwinds = has_snapshot(sample);

	add_chain(&walk, sample->callchain, context, unwinds);
	if (unwinds)
		add_unwound(&walk);
	if (!walk.count && walk.most) {
		walker->frames[walk.count++] =
			resolver__locate(walker->resolver, task, sample->stamp.cpumode, sample->ip,
					 sample->stamp.time);
		walk.kernel_count = context != (u64)PERF_CONTEXT_USER;
	}
	return (struct sample_stack){ walker->frames, walk.count, walk.kernel_count, unwinds };
}
