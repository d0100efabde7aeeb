// SPDX-License-Identifier: GPL-2.0-only
#include "stack/walker.h"

#include <sys/mman.h>

#include "base/str.h"
#include "stack/unwinder.h"

enum {
	LARGE_STACK_COPY = 60000 /* a record has room for little more */
};

struct stack_walker {
	struct resolver *resolver;
	struct unwinder *unwinder;
	struct stack_table *table;
	struct stack_index known;
	struct stack_ends ends;
	struct location frames[DEEPEST_STACK + 1];
};

struct stack_walk {
	struct stack_walker *walker;
	const struct task *task;
	const struct sample *sample;
	enum stack_part part;
	size_t count, kernel_count;
	size_t most; /* one more than is wanted, which shows whether there are more */
	bool met_data;
};

struct stack_walker *stack_walker__new(struct resolver *resolver, struct stack_table *table)
{
	struct stack_walker *walker = xmalloc(sizeof(*walker));

	walker->resolver = resolver;
	walker->table = table;
	walker->known = (struct stack_index){ 0 };
	walker->ends = (struct stack_ends){ 0 };
	walker->unwinder = unwinder__new(resolver);
	return walker;
}

void stack_walker__delete(struct stack_walker *walker)
{
	if (!walker)
		return;
	stack_ends__add(&walker->table->ends, &walker->ends);
	stack_index__exit(&walker->known);
	unwinder__delete(walker->unwinder);
	free(walker);
}

static bool is_context(u64 word)
{
	return word >= (u64)PERF_CONTEXT_MAX;
}

static struct mapping_span span_around(const struct stack_walk *walk, u64 context, u64 address)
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

/* If the thread's own instruction lies in no mapping, nothing tells code from data. */
static bool is_data(const struct stack_walk *walk, u64 context, const struct mapping *mapping)
{
	return context == (u64)PERF_CONTEXT_USER && !(mapping && mapping->protection & PROT_EXEC) &&
	       walk->count > walk->kernel_count &&
	       walk->walker->frames[walk->kernel_count].dso_id != DSO_ID_UNKNOWN;
}

/* Adds the first word's frame, and those after it in the same mapping. Returns their number. */
static size_t add_run(struct stack_walk *walk, u64 context, const unaligned_u64 *words,
		      size_t count)
{
	const struct mapping_span span = span_around(walk, context, words[0]);
	u64 width = MIN(span.last_address, (u64)PERF_CONTEXT_MAX - 1) - span.first_address;
	u64 shift = span.mapping ? span.mapping->offset - span.mapping->start : 0;
	u64 dso_id = span.mapping ? span.mapping->dso_id : DSO_ID_UNKNOWN;
	struct location *frames = walk->walker->frames + walk->count;
	size_t most = MIN(count, walk->most - walk->count), taken = 0;

	walk->met_data = is_data(walk, context, span.mapping);
	if (walk->met_data)
		return count;
	do
		frames[taken] = (struct location){ words[taken] + shift, dso_id };
	while (++taken < most && words[taken] - span.first_address <= width);

	if (context != (u64)PERF_CONTEXT_USER && walk->kernel_count == walk->count)
		walk->kernel_count += taken;
	walk->count += taken;
	return taken;
}

/* With @kernel_only, it stops where user space starts. */
static void add_chain(struct stack_walk *walk, struct sample_words chain, u64 context,
		      bool kernel_only)
{
	for (size_t i = 0; i < chain.count && walk->count < walk->most;) {
		/* User space comes last, so a marker among its frames is just a number. */
		if (is_context(chain.words[i]) && walk->count > walk->kernel_count) {
			walk->met_data = true;
			return;
		}
		if (is_context(chain.words[i]))
			context = chain.words[i++];
		else if (kernel_only && context == (u64)PERF_CONTEXT_USER)
			return;
		else if (walk->part == STACK_USER_PART && context != (u64)PERF_CONTEXT_USER)
			i++;
		else
			i += add_run(walk, context, chain.words + i, chain.count - i);
	}
}

static void add_unwound(struct stack_walk *walk)
{
	struct stack_walker *walker = walk->walker;

	walk->count += unwinder__user_stack(walker->unwinder, walk->task, walk->sample,
					    walker->frames + walk->count, walk->most - walk->count);
}

/*
 * The processor has recorded each call that has not returned, innermost first. A frame stands for
 * the instruction before its address, so each gets the address of its call plus one.
 */
static void add_recorded_calls(struct stack_walk *walk, u64 context)
{
	const struct sample *sample = walk->sample;

	/* Only the chain knows where user space was interrupted, if the sample is the kernel's. */
	for (size_t i = 0; i + 1 < sample->callchain.count && walk->count < walk->most; i++) {
		if (sample->callchain.words[i] == (u64)PERF_CONTEXT_USER) {
			add_run(walk, PERF_CONTEXT_USER, &sample->callchain.words[i + 1], 1);
			break;
		}
	}
	if (walk->count == walk->kernel_count && context == (u64)PERF_CONTEXT_USER)
		add_run(walk, context, &(unaligned_u64){ sample->ip }, 1);
	for (size_t i = 0; i < sample->branches.count && walk->count < walk->most;
	     i += BRANCH_WORDS)
		add_run(walk, PERF_CONTEXT_USER, &(unaligned_u64){ sample->branches.words[i] + 1 },
			1);
}

static bool has_recorded_calls(const struct sample *sample)
{
	const struct evsel *evsel = sample->stamp.evsel;

	return evsel__samples(evsel, PERF_SAMPLE_BRANCH_STACK) &&
	       evsel->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK &&
	       sample->branches.count;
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

/* Many builds of libc keep no frame pointers, but only its start-up code lies beyond main(). */
static bool ends_in_startup_code(const struct stack_walk *walk)
{
	static const char *const libraries[] = { "libc.so*", "libc-[0-9]*", "libpthread*", "ld-*" };
	const struct location *last = &walk->walker->frames[walk->count - 1];

	return walk->count - walk->kernel_count > 1 && last->dso_id != last[-1].dso_id &&
	       STR_MATCHES_ANY(
		       libraries,
		       machine__dso(walk->walker->resolver->machine, (u32)last->dso_id)->name);
}

static bool ends_in_generated_code(const struct stack_walk *walk)
{
	u32 dso_id = (u32)walk->walker->frames[walk->count - 1].dso_id;

	return dso__is_generated(machine__dso(walk->walker->resolver->machine, dso_id));
}

/* The kernel stops copying at the first page of the stack that the program has not touched. */
static bool larger_copy_could_help(const struct sample *sample)
{
	u32 asked = sample->stamp.evsel->attr.sample_stack_user;

	return asked < LARGE_STACK_COPY && cursor__left(&sample->user_stack) == asked;
}

static enum stack_end end_of_chain(const struct stack_walk *walk)
{
	size_t kernel_limit = walk->sample->stamp.evsel->attr.sample_max_stack ?: USUAL_MAX_STACK;

	if (walk->met_data || walk->count - walk->kernel_count == 1)
		return ends_in_startup_code(walk) ? STACK_AT_ROOT : STACK_WITHOUT_FRAME_POINTER;
	return walk->count == kernel_limit && kernel_limit >= USUAL_MAX_STACK
		       ? STACK_AT_KERNEL_LIMIT
		       : STACK_AT_ROOT;
}

/* A limit below the usual one is taken for intended. */
static enum stack_end end_of(const struct stack_walk *walk, bool is_unwound)
{
	if (walk->count == walk->most)
		return walk->most > USUAL_MAX_STACK ? STACK_AT_REPORT_LIMIT : STACK_AT_ROOT;
	enum stack_end end =
		is_unwound ? unwinder__end(walk->walker->unwinder) : end_of_chain(walk);

	if (end == STACK_WITHOUT_FRAME_POINTER || end == STACK_WITHOUT_UNWIND_TABLE)
		return ends_in_generated_code(walk) ? STACK_IN_GENERATED_CODE : end;
	if (end == STACK_AT_END_OF_COPY && !larger_copy_could_help(walk->sample))
		return STACK_BEYOND_ANY_COPY;
	return end;
}

static void add_ip(struct stack_walk *walk)
{
	const struct sample *sample = walk->sample;
	bool is_user = sample->stamp.cpumode == PERF_RECORD_MISC_USER;

	if (walk->part == (is_user ? STACK_KERNEL_PART : STACK_USER_PART))
		return;
	walk->walker->frames[walk->count++] =
		resolver__locate(walk->walker->resolver, walk->task, sample->stamp.cpumode,
				 sample->ip, sample->stamp.time);
	walk->kernel_count = !is_user;
}

struct walked_stack stack_walker__walk(struct stack_walker *walker, const struct task *task,
				       const struct sample *sample, enum stack_part part,
				       size_t most)
{
	struct stack_walk walk = { walker, task, sample, part,
				   .most = MIN(most, (size_t)DEEPEST_STACK) + 1 };
	bool unwinds = part != STACK_KERNEL_PART && has_snapshot(sample);
	bool has_calls = part != STACK_KERNEL_PART && !unwinds && has_recorded_calls(sample);
	enum stack_end end = STACK_AT_ROOT;

	add_chain(&walk, sample->callchain, first_context(sample),
		  unwinds || has_calls || part == STACK_KERNEL_PART);
	if (unwinds)
		add_unwound(&walk);
	else if (has_calls)
		add_recorded_calls(&walk, first_context(sample));
	if (walk.count && !has_calls) {
		end = end_of(&walk, unwinds);
		walker->ends.counts[end] += part == STACK_WHOLE;
	}
	walk.count = MIN(walk.count, walk.most - 1);
	walk.kernel_count = MIN(walk.kernel_count, walk.count);
	if (!walk.count && most)
		add_ip(&walk);
	return (struct walked_stack){ walker->frames, walk.count, walk.kernel_count,
				      unwinds || has_calls, end };
}

const struct stack *stack_walker__keep(struct stack_walker *walker, struct walked_stack walked)
{
	return walked.depth ? stack_table__add(walker->table, &walked, &walker->known) : NULL;
}
